import { AsyncLocalStorage } from 'node:async_hooks';

const causes = new AsyncLocalStorage<string | undefined>();

/** The requests and events of `work`, in this service and in each that it asks, are put down to the run. */
export function causedBy<T>(runId: string | undefined, work: () => T): T {
  return causes.run(runId, work);
}

export function causingRunId(): string | undefined {
  return causes.getStore();
}
