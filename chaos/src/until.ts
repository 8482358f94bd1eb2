import { setTimeout as sleep } from 'node:timers/promises';

/** No step takes this long on a machine that is merely slow. */
export const PATIENCE_MS = 120_000;

/** Whether `condition` came true in time. One that throws is not true yet. */
export async function until(
  condition: () => boolean | Promise<boolean>,
  { withinMs = PATIENCE_MS, everyMs = 200 } = {},
): Promise<boolean> {
  const deadline = performance.now() + withinMs;
  while (performance.now() < deadline) {
    try {
      if (await condition()) return true;
    } catch {
      // Asked again below.
    }
    await sleep(everyMs);
  }
  return false;
}
