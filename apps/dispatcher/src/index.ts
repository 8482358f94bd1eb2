import { migrationsOf, retentionSettings, type ServiceDefinition } from '@muster/platform';
import { DispatcherModule, features } from './dispatcher.module';
import { DispatcherTables } from './migrations/dispatcher-tables';
import { afterRestore } from './restore/after-restore';

export { listMergeTargets, type MergeTarget } from './restore/merge-targets';

export const dispatcher: ServiceDefinition = {
  name: 'dispatcher',
  module: DispatcherModule,
  migrations: [DispatcherTables, ...migrationsOf(features)],
  settings: retentionSettings,
  afterRestore,
};
