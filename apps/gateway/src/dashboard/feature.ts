import type { Feature } from '@muster/platform';
import { BrowserTables } from './browser-tables.migration';
import { Pages } from './pages';
import { SessionsController } from './sessions.controller';
import { SessionsRepository } from './sessions.repository';

export const dashboardFeature: Feature = {
  controllers: [SessionsController],
  providers: [Pages, SessionsRepository],
  migrations: [BrowserTables],
};
