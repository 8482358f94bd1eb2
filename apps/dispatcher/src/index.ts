import type { ServiceDefinition } from '@muster/platform';
import { DispatcherModule } from './dispatcher.module';
import { DispatcherTables } from './migrations/dispatcher-tables';

export const dispatcher: ServiceDefinition = {
  name: 'dispatcher',
  module: DispatcherModule,
  migrations: [DispatcherTables],
  settings: {},
};
