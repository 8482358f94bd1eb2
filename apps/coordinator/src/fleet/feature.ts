import type { Feature } from '@muster/platform';
import { FinishedRuns } from './finished-runs.migration';
import { FleetController } from './fleet.controller';
import { FleetRepository } from './fleet.repository';

export const fleetFeature: Feature = {
  controllers: [FleetController],
  providers: [FleetRepository],
  migrations: [FinishedRuns],
};
