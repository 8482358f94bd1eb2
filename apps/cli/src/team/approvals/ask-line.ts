import { createInterface, type Interface } from 'node:readline';

/** A line that comes sooner than this was typed before the question could be read, and answers nothing. */
const READING_MS = 400;

/** Asks on the terminal. Undefined if the signal comes first, or the input ends. */
export type AskLine = (question: string, signal: AbortSignal) => Promise<string | undefined>;

export function clearLine(reader: Interface): void {
  reader.write(null, { ctrl: true, name: 'e' });
  reader.write(null, { ctrl: true, name: 'u' });
}

/** Borrows a reader. What had been typed on its line is set aside, and put back afterwards. */
export function askOn(reader: Interface, question: string, signal: AbortSignal): Promise<string | undefined> {
  if (signal.aborted) return Promise.resolve(undefined);
  const draft = reader.line;
  const askedAt = performance.now();
  clearLine(reader);
  return new Promise((resolve) => {
    const over = new AbortController();
    const end = (line?: string): void => {
      reader.off('close', end);
      signal.removeEventListener('abort', giveUp);
      resolve(line);
    };
    const giveUp = (): void => {
      clearLine(reader);
      over.abort();
      reader.write(draft);
      end();
    };
    const hear = (line: string): void => {
      if (performance.now() - askedAt < READING_MS)
        return reader.question(question, { signal: over.signal }, hear);
      end(line);
      reader.write(draft);
    };
    reader.once('close', end);
    signal.addEventListener('abort', giveUp);
    reader.question(question, { signal: over.signal }, hear);
  });
}

/** With a reader of its own, for a command that reads nothing else. Ctrl-C means what it would without one. */
export const askLine: AskLine = async (question, signal) => {
  const reader = createInterface({ input: process.stdin, output: process.stderr });
  reader.on('error', () => reader.close());
  reader.on('SIGINT', () => {
    if (process.listenerCount('SIGINT') === 0) reader.close();
    process.kill(process.pid, 'SIGINT');
  });
  try {
    return await askOn(reader, question, signal);
  } finally {
    reader.close();
  }
};
