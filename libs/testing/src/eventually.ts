import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats `attempt` until it stops throwing, and gives its value. The bound only ends a test that would hang. */
export async function eventually<T>(attempt: () => T | Promise<T>, giveUpAfterMs = 60_000): Promise<T> {
  const deadline = Date.now() + giveUpAfterMs;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(50);
    }
  }
}
