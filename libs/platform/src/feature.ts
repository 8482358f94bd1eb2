import type { ModuleMetadata, Provider, Type } from '@nestjs/common';
import type { Migration } from './database/open-database';

/** One folder's share of a service. A service is one Nest module, so any feature can inject another's providers. */
export interface Feature {
  controllers?: Type[];
  providers?: Provider[];
  /** They run in the order of the timestamps that end their names. */
  migrations?: Migration[];
}

export function moduleOf(features: Feature[]): ModuleMetadata {
  return {
    controllers: features.flatMap(({ controllers = [] }) => controllers),
    providers: features.flatMap(({ providers = [] }) => providers),
  };
}

export function migrationsOf(features: Feature[]): Migration[] {
  return features.flatMap(({ migrations = [] }) => migrations);
}
