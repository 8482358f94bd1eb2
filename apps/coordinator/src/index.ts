import type { ServiceDefinition } from '@muster/platform';
import { CoordinatorModule } from './coordinator.module';
import { CoordinatorTables } from './migrations/coordinator-tables';
import { coordinatorSettings } from './settings';

export const coordinator: ServiceDefinition = {
  name: 'coordinator',
  module: CoordinatorModule,
  migrations: [CoordinatorTables],
  settings: coordinatorSettings,
};
