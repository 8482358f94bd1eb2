import type { Git, Location } from '@muster/git';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';

const FALLBACK = { 'user.name': 'Muster', 'user.email': 'muster@localhost' };

/**
 * Stores the user's name and address in a clone, or Muster's where git knows none.
 * A task's own `git commit` then works as well as ours.
 */
export async function adoptIdentity(clone: Git, { url, isLocal }: Location): Promise<void> {
  const source = isLocal ? clone.at(url) : clone;
  const settings = await source.ask(['config', '--show-scope', '--get-regexp', '^user\\.(name|email)$']);
  const identity: Record<string, string> = { ...FALLBACK };
  for (const [, scope, key = '', value = ''] of (settings ?? '').matchAll(/^(\w+)\t(\S+) (.*\S)/gm)) {
    // The clone's own settings are what an earlier call stored.
    if (isLocal || scope !== 'local') identity[key] = value;
  }
  for (const [key, value] of Object.entries(identity)) {
    await clone.run(['config', '--replace-all', '--', key, value]);
  }
}

/** What the user excludes in their own repository alone is ignored in the worktrees too. */
export async function adoptExcludes(
  clone: Git,
  clonePath: string,
  { url, isLocal }: Location,
): Promise<void> {
  if (!isLocal) return;
  const source = resolve(url, await clone.at(url).run(['rev-parse', '--git-path', 'info/exclude']));
  await mkdir(join(clonePath, 'info'), { recursive: true });
  await writeFile(join(clonePath, 'info', 'exclude'), await readFile(source).catch(() => ''));
}
