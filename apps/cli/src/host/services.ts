import type { ServiceName } from '@muster/contracts';
import type { MergeTarget } from '@muster/dispatcher';
import type { ServiceDefinition, Sql } from '@muster/platform';

export type { MergeTarget };

const LOADERS: Record<ServiceName, () => Promise<ServiceDefinition>> = {
  gateway: async () => (await import('@muster/gateway')).gateway,
  coordinator: async () => (await import('@muster/coordinator')).coordinator,
  dispatcher: async () => (await import('@muster/dispatcher')).dispatcher,
  scheduler: async () => (await import('@muster/scheduler')).scheduler,
  history: async () => (await import('@muster/history')).history,
};

export function loadService(name: ServiceName): Promise<ServiceDefinition> {
  return LOADERS[name]();
}

export async function listMergeTargets(dispatcherDatabase: Sql): Promise<MergeTarget[]> {
  return (await import('@muster/dispatcher')).listMergeTargets(dispatcherDatabase);
}
