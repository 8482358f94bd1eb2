import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { z } from 'zod';
import { hasSystemCode } from './stack-error';

export function makePrivateFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

/** Replaces a file in one step, so that no reader and no crash ever sees half of it. */
export function writePrivateFile(path: string, content: string, { flush = false } = {}): void {
  makePrivateFolder(dirname(path));
  const draft = `${path}.${process.pid}.tmp`;
  writeFileSync(draft, content, { mode: 0o600, flush });
  renameSync(draft, path);
}

export function writeJsonFile(path: string, value: unknown, options?: { flush: boolean }): void {
  writePrivateFile(path, `${JSON.stringify(value, null, 2)}\n`, options);
}

/** The file's text, or undefined if there is no such file. */
export function readTextFile(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8').replace(/^\uFEFF/, '');
  } catch (error) {
    if (hasSystemCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

/** The file's value, or undefined if it is missing or damaged. */
export function readJsonFile<T>(path: string, schema: z.ZodType<T>): T | undefined {
  const text = readTextFile(path);
  try {
    return schema.parse(JSON.parse(text ?? ''));
  } catch {
    return undefined;
  }
}
