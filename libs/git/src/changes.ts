import type { Git } from './git';

export interface Change {
  path: string;
  kind: 'created' | 'modified' | 'deleted';
  /** The entry on the old side, as `git update-index --index-info` takes it. All zeros for a created file. */
  before: string;
  /** Likewise on the new side. */
  after: string;
}

/** The files that differ between two commits or trees. A rename is a deletion and a creation. */
export async function listChanges(git: Git, from: string, to: string): Promise<Change[]> {
  const options = ['-r', '-z', '--no-renames', '--ignore-submodules=none', '--end-of-options'];
  const output = await git.run(['diff-tree', ...options, from, to, '--']);
  const records = output.matchAll(/:(\d+) (\d+) (\w+) (\w+) (\w)\0([^\0]+)\0/g);
  return Array.from(records, ([, oldMode, newMode, oldId, newId, status, path = '']) => ({
    path,
    kind: status === 'A' ? 'created' : status === 'D' ? 'deleted' : 'modified',
    before: `${oldMode} ${oldId}`,
    after: `${newMode} ${newId}`,
  }));
}
