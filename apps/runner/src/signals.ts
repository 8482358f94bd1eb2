import type { Runner } from '@muster/client/runner';

const SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;

/**
 * The first SIGTERM drains an online runner. Any other signal stops it now, and one that comes before it is
 * online aborts `joining`. Gives the way to stop listening.
 */
export function obeySignals(current: () => Runner | undefined, joining: AbortController): () => void {
  const obey = (signal: NodeJS.Signals): void => {
    const runner = current();
    if (!runner || runner.state === 'joining') joining.abort();
    else if (signal === 'SIGTERM' && runner.state === 'online') void runner.drain();
    else void runner.stop();
  };
  for (const signal of SIGNALS) process.on(signal, obey);
  return () => {
    for (const signal of SIGNALS) process.off(signal, obey);
  };
}
