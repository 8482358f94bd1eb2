import { allItems, createClient } from '@muster/client';
import { hostname } from 'node:os';
import type { Connection } from '../connection';

const ANSWER_WAIT_MS = 3000;

export async function servicesAreReady(url: string): Promise<boolean> {
  try {
    const response = await fetch(`${url}/readyz`, { signal: AbortSignal.timeout(ANSWER_WAIT_MS) });
    await response.arrayBuffer();
    return response.ok;
  } catch {
    return false;
  }
}

/** A runner that was killed still reads as online for a while, so only one heard after `since` counts. */
export async function runnerIsOnline(
  connection: Connection,
  directory: string,
  since: Date,
): Promise<boolean> {
  const client = createClient(connection, { retryForMs: 0 });
  const signal = AbortSignal.timeout(ANSWER_WAIT_MS);
  const runners = await allItems((cursor) => client.listRunners({ cursor }, { signal })).catch(() => []);
  return runners.some(
    (runner) =>
      runner.status === 'online' &&
      runner.hostname === hostname() &&
      runner.projectDir === directory &&
      new Date(runner.lastHeartbeatAt) >= since,
  );
}
