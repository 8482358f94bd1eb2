import type { Git, Location } from '@muster/git';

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
