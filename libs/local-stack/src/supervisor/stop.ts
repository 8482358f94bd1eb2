import { setTimeout as sleep } from 'node:timers/promises';
import { terminate } from '../processes/identity';
import { SERVERS } from '../servers/programs';
import { StackError } from '../stack-error';
import { lockHolder, tryLock } from './lock';
import { readRecord, removeRecord } from './record';
import { stackStatus } from './status';

/** Longer than the grace of the runner, the services and the servers together. */
const STOP_WAIT_MS = 70_000;

/** The runner goes first, as it hands its runs back to the services, which in turn need the servers. */
export async function stopInOrder<T extends { name: string }>(
  processes: T[],
  stop: (process: T) => Promise<void>,
): Promise<void> {
  const turnOf = ({ name }: T): number => {
    if (name === 'runner') return 0;
    return SERVERS.some((server) => server === name) ? 2 : 1;
  };
  for (const turn of [0, 1, 2]) await Promise.all(processes.filter((one) => turnOf(one) === turn).map(stop));
}

/** Ends what a dead supervisor left behind. The caller holds the lock. */
export async function endOrphans(home: string): Promise<void> {
  await stopInOrder(readRecord(home)?.processes ?? [], (orphan) => terminate(orphan, orphan.stop));
  removeRecord(home);
}

/** Ends what a dead supervisor left behind, or leaves that to a new supervisor. */
export async function cleanUp(home: string): Promise<void> {
  const deadline = performance.now() + STOP_WAIT_MS;
  while (readRecord(home) && lockHolder(home)?.role !== 'supervisor') {
    const lock = tryLock(home, 'cleaner');
    if (lock) return endOrphans(home).finally(() => lock.release());
    if (performance.now() > deadline) {
      throw new StackError(
        `Process ${lockHolder(home)?.pid} is stopping this stack and is stuck. End it first.`,
      );
    }
    await sleep(50);
  }
}

/** Stops a home's stack, whatever state it is in. False if nothing was running. */
export async function stopLocalStack(home: string): Promise<boolean> {
  const wasRunning = stackStatus(home).state !== 'stopped';
  const holder = lockHolder(home);
  if (holder?.role === 'supervisor') await terminate(holder, { signal: 'SIGTERM', graceMs: STOP_WAIT_MS });
  await cleanUp(home);
  return wasRunning || holder !== undefined;
}
