import type { Feature } from '@muster/platform';
import { RunnerAccessTables } from './runner-access-tables.migration';
import { RunnerAccessController } from './runner-access.controller';
import { RunnerAccessRepository } from './runner-access.repository';

export const runnerAccessFeature: Feature = {
  controllers: [RunnerAccessController],
  providers: [RunnerAccessRepository],
  migrations: [RunnerAccessTables],
};
