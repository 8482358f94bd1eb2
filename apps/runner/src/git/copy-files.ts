import { existsSync } from 'node:fs';
import { copyFile, lstat, mkdir, realpath } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { escapePath, glob } from 'tinyglobby';

const MAX_FILES = 10_000;

async function findFiles(source: string, patterns: readonly string[]): Promise<string[]> {
  const named = patterns.map((pattern) =>
    existsSync(join(source, pattern)) ? escapePath(pattern) : pattern,
  );
  const wantsPackages = patterns.some((pattern) => pattern.includes('node_modules'));
  const ignore = ['**/.git', '**/.git/**', ...(wantsPackages ? [] : ['**/node_modules/**'])];
  const files = await glob(named, { cwd: source, dot: true, ignore });
  if (files.length > MAX_FILES) {
    throw new Error(`They match ${files.length} files, and the limit is ${MAX_FILES}.`);
  }
  return files;
}

/** A tracked symbolic link could lead out of the worktree, even into the user's checkout. */
async function staysInside(folder: string, path: string): Promise<boolean> {
  let existing = dirname(path);
  while (!existsSync(existing)) existing = dirname(existing);
  return `${await realpath(existing)}${sep}`.startsWith(`${folder}${sep}`);
}

/** Copies the files that match and that the worktree lacks, so never over a tracked one. Gives their paths. */
export async function copyFiles(
  source: string,
  worktree: string,
  patterns: readonly string[],
): Promise<string[]> {
  const copied: string[] = [];
  for (const file of await findFiles(source, patterns)) {
    const target = join(worktree, file);
    if ((await lstat(target).catch(() => undefined)) || !(await staysInside(worktree, target))) continue;
    await mkdir(dirname(target), { recursive: true });
    await copyFile(join(source, file), target);
    copied.push(file);
  }
  return copied;
}
