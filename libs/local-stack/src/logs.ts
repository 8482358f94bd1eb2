import { closeSync, existsSync, fstatSync, ftruncateSync, openSync, readdirSync, readSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { makePrivateFolder, writePrivateFile } from './files';

const MAX_LOG_BYTES = 10 * 1024 * 1024;
const TAIL_BYTES = 8 * 1024;
const TAIL_LINES = 12;

/** Processes write to their files themselves, so they outlive a supervisor that is killed. */
export function openLog(file: string): number {
  makePrivateFolder(dirname(file));
  return openSync(file, 'a+', 0o600);
}

function withLog<T>(file: string, use: (descriptor: number, size: number) => T): T {
  const descriptor = openLog(file);
  try {
    return use(descriptor, fstatSync(descriptor).size);
  } finally {
    closeSync(descriptor);
  }
}

function readText(descriptor: number, start: number, end: number): string {
  const buffer = Buffer.alloc(Math.max(0, end - start));
  return buffer.toString('utf8', 0, readSync(descriptor, buffer, { position: start }));
}

/** The last lines of a log, of those written from byte `since` on. */
export function logTail(file: string, since = 0): string {
  if (!existsSync(file)) return '';
  const text = withLog(file, (descriptor, size) =>
    readText(descriptor, Math.max(since <= size ? since : 0, size - TAIL_BYTES), size),
  );
  return text.trimEnd().split('\n').slice(-TAIL_LINES).join('\n');
}

/** Moves the text of each log that has grown too large to `NAME.log.1`. Its writer keeps the same file open. */
export function rotateLogs(folder: string, maxBytes = MAX_LOG_BYTES): void {
  for (const name of readdirSync(folder).filter((entry) => entry.endsWith('.log'))) {
    withLog(join(folder, name), (descriptor, size) => {
      if (size <= maxBytes) return;
      const text = readText(descriptor, size - maxBytes, size);
      ftruncateSync(descriptor);
      writePrivateFile(join(folder, `${name}.1`), text);
    });
  }
}
