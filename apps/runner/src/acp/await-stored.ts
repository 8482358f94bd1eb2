import type { RunContext } from '@muster/client/runner';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

/** How long a service may take at the end of a turn before the run shows that it waits, or, if stopped, ends without. */
const PATIENCE_MS = 3000;

/** For what is left to store when the work is done. An outage then counts towards no timeout, and a stop ends the wait. */
export async function awaitStored(
  context: Pick<RunContext, 'signal' | 'waitFor'>,
  reason: string,
  storing: Promise<unknown>,
): Promise<void> {
  const isStored = await Promise.race([storing.then(() => true), sleep(PATIENCE_MS, false, { ref: false })]);
  if (isStored || context.signal.aborted) return;
  await context.waitFor(reason, () => Promise.race([storing, once(context.signal, 'abort')]));
}
