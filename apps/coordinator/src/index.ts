import { migrationsOf, retentionSettings, type ServiceDefinition } from '@muster/platform';
import { approvalSettings } from './approvals/settings';
import { CoordinatorModule, features } from './coordinator.module';
import { CoordinatorTables } from './migrations/coordinator-tables';
import { afterRestore } from './restore/after-restore';
import { coordinatorSettings } from './settings';

export const coordinator: ServiceDefinition = {
  name: 'coordinator',
  module: CoordinatorModule,
  migrations: [CoordinatorTables, ...migrationsOf(features)],
  settings: { ...coordinatorSettings, ...approvalSettings, ...retentionSettings },
  afterRestore,
};
