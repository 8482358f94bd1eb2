import type { Feature } from '@muster/platform';
import { CapacityWatcher } from './capacity-watcher';
import { FleetPressureTable } from './capacity.migration';
import { PressureRepository } from './pressure.repository';

export const capacityFeature: Feature = {
  providers: [CapacityWatcher, PressureRepository],
  migrations: [FleetPressureTable],
};
