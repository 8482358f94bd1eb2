import { migrationsOf, type ServiceDefinition } from '@muster/platform';
import { DispatcherModule, features } from './dispatcher.module';
import { DispatcherTables } from './migrations/dispatcher-tables';

export const dispatcher: ServiceDefinition = {
  name: 'dispatcher',
  module: DispatcherModule,
  migrations: [DispatcherTables, ...migrationsOf(features)],
  settings: {},
};
