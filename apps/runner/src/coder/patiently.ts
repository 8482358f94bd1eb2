import type { RunContext } from '@muster/client/runner';
import { CoderError } from '@muster/coder';
import { setTimeout as sleep } from 'node:timers/promises';

/** Waits are counted in polls, of 2 s each outside tests: the longest is 30 s, and all together ten minutes. */
const LONGEST_WAIT = 15;
const PATIENCE = 300;

export interface Pace {
  pollMs: number;
}

/** A name is in use until its workspace is gone, and a workspace takes one build at a time. Both pass. */
export function retryConflict(error: unknown): never {
  if (!(error instanceof CoderError) || error.details.status !== 409) throw error;
  throw new CoderError(error.code, error.message, { busy: true });
}

/** Tries again while Coder is down, limits the rate or refuses input for now. The run shows that it waits. */
export async function patiently<T>(
  context: Pick<RunContext, 'signal' | 'waitFor'>,
  { pollMs }: Pace,
  call: () => Promise<T>,
): Promise<T> {
  for (let wait = 1, waited = 0; ; waited += wait, wait = Math.min(wait * 2, LONGEST_WAIT)) {
    context.signal.throwIfAborted();
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof CoderError && error.isTransient) || waited >= PATIENCE) throw error;
      const asked = Math.min(error.details.retryAfterSeconds ?? 0, 60) * 1000;
      const { signal } = context;
      await context.waitFor(error.message, () =>
        sleep(Math.max(wait * pollMs, asked), undefined, { signal }),
      );
    }
  }
}
