import type { ServiceDefinition } from '@muster/platform';
import { HistoryModule } from './history.module';
import { HistoryTables } from './migrations/history-tables';

export const history: ServiceDefinition = {
  name: 'history',
  module: HistoryModule,
  migrations: [HistoryTables],
  settings: {},
  eventSpacingMs: 50,
};
