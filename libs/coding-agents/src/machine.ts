import { parse } from 'jsonc-parser';
import { readFile, stat } from 'node:fs/promises';
import { delimiter, isAbsolute, join } from 'node:path';
import which from 'which';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Where to look for coding agents. Nothing is read from this process's own environment. */
export interface Machine {
  env: Environment;
  /** MUSTER_HOME. */
  home: string;
}

const MAX_SETTINGS_BYTES = 32 * 1024 * 1024;

/** Relative entries of PATH are skipped: they would find a program in whichever repository is at hand. */
export async function findProgram(name: string, env: Environment): Promise<string | null> {
  const folders = (env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.length === 0 ? null : which(name, { path: folders.join(delimiter), nothrow: true });
}

/** A path under `folder`, or none when the folder is unknown. */
export function under(folder: string | undefined, ...names: string[]): string | undefined {
  return folder ? join(folder, ...names) : undefined;
}

/** Empty for a file that is missing, unreadable or too large: none of those shows a login. */
export async function readText(path: string | undefined): Promise<string> {
  if (!path) return '';
  try {
    const file = await stat(path);
    if (!file.isFile() || file.size > MAX_SETTINGS_BYTES) return '';
    return new TextDecoder().decode(await readFile(path));
  } catch {
    return '';
  }
}

/** As much of a JSON object as can be read, comments allowed. */
export function parseSettings(text: string | undefined): Record<string, unknown> {
  try {
    return objectAt(parse(text ?? ''));
  } catch {
    return {};
  }
}

export async function readSettings(path: string | undefined): Promise<Record<string, unknown>> {
  return parseSettings(await readText(path));
}

/** The object at a path of keys, or an empty one. */
export function objectAt(value: unknown, ...keys: string[]): Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return {};
  const object = value as Record<string, unknown>;
  const [key, ...rest] = keys;
  return key === undefined ? object : objectAt(object[key], ...rest);
}

/** The first of these variables that holds something. */
export function firstSet(env: Record<string, unknown>, names: readonly string[]): string | undefined {
  return names.find((name) => String(env[name] ?? '').trim() !== '');
}

export function isSwitchedOn(value: unknown): boolean {
  return /^(1|true|yes|on)$/i.test(String(value).trim());
}
