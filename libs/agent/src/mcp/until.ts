export class NoAnswer extends Error {
  constructor(ms: number) {
    super(`It timed out: there was no answer within ${ms / 1000} s.`);
  }
}

/** Stops waiting after `ms`, or when `signal` is aborted. The work itself goes on: others may share it. */
export function until<T>(
  work: Promise<T>,
  { ms, signal }: { ms?: number; signal?: AbortSignal },
): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  let stop: () => void;
  return new Promise<T>((resolve, reject) => {
    stop = () => reject(new Error('The wait for it was stopped.'));
    work.then(resolve, reject);
    if (ms !== undefined) timer = setTimeout(() => reject(new NoAnswer(ms)), ms);
    if (signal?.aborted) stop();
    signal?.addEventListener('abort', stop);
  }).finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener('abort', stop);
  });
}
