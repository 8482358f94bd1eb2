import { setTimeout as sleep } from 'node:timers/promises';

/**
 * Starts `read` at most once in `gapMs`, however many ask. Whoever asks sooner shares the next reading,
 * so no answer is older than its question.
 */
export function paced<T>(read: () => Promise<T>, gapMs: number): () => Promise<T> {
  let startedAt = -Infinity;
  let next: Promise<T> | undefined;

  function start(): Promise<T> {
    startedAt = performance.now();
    next = undefined;
    return read();
  }

  return () => {
    const wait = startedAt + gapMs - performance.now();
    return next ?? (wait > 0 ? (next = sleep(wait).then(start)) : start());
  };
}
