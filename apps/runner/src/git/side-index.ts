import { randomUUID } from 'node:crypto';
import { cp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Worktree } from './worktree';

/** Runs git on a worktree's files, with one particular index. */
export type IndexedGit = (args: string[], input?: string) => Promise<string>;

export function gitWithIndex({ git, gitDir, path }: Worktree, index = join(gitDir, 'index')): IndexedGit {
  // Both folders are named, since the task may have removed the link between them.
  const env = { GIT_DIR: gitDir, GIT_WORK_TREE: path, GIT_INDEX_FILE: index };
  return (args, input) => git.run(args, { env, input });
}

/** Works on a copy of the worktree's index, so that the task sees no change in its own. */
export async function withSideIndex<T>(
  worktree: Worktree,
  action: (git: IndexedGit) => Promise<T>,
): Promise<T> {
  const index = join(worktree.gitDir, `index-${randomUUID()}`);
  // By the index's own time, git knows which files may have changed within the second in which it was written.
  await cp(join(worktree.gitDir, 'index'), index, { preserveTimestamps: true });
  try {
    return await action(gitWithIndex(worktree, index));
  } finally {
    await rm(index, { force: true });
  }
}

/** Each entry is a mode, an id, a tab and a path. A mode of zero removes the path. */
export async function setEntries(git: IndexedGit, entries: readonly string[]): Promise<void> {
  if (entries.length > 0) await git(['update-index', '-z', '--index-info'], `${entries.join('\0')}\0`);
}
