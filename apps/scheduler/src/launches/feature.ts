import type { Feature } from '@muster/platform';
import { LaunchTables } from './launch-tables.migration';
import { Launcher } from './launcher';
import { LaunchesController } from './launches.controller';
import { LaunchesRepository } from './launches.repository';
import { ProjectCopies } from './project-copies';

export const launchesFeature: Feature = {
  controllers: [LaunchesController],
  providers: [Launcher, LaunchesRepository, ProjectCopies],
  migrations: [LaunchTables],
};
