import type { Git } from '@muster/git';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Worktree } from './worktree';

const MAX_DEPTH = 8;
const MAX_REPORT = 1024 * 1024;

async function listSubmodules(git: Git): Promise<{ name: string; path: string }[]> {
  const query = ['config', '--file=.gitmodules', '-z', '--get-regexp', '^submodule\\..*\\.path$'];
  const entries = ((await git.ask(query)) ?? '').matchAll(/submodule\.([^\0\n]*)\.path\n([^\0]*)\0/g);
  return Array.from(entries, ([, name = '', path = '']) => ({ name, path }));
}

/** Clones from the user's own submodules where there are any: they are near, and may hold unpushed commits. */
async function updateLevel(worktree: Worktree, folder: string, depth: number): Promise<void> {
  const { root, isLocal } = worktree.clone.origin;
  if (depth > MAX_DEPTH || !worktree.has(join(folder, '.gitmodules'))) return;
  const git = worktree.git.at(join(worktree.path, folder));
  const submodules = await listSubmodules(git);
  // These write the configuration that all worktrees share.
  await worktree.clone.exclusively(async () => {
    await git.run(['submodule', '--quiet', 'init']);
    await git.run(['submodule', '--quiet', 'sync']);
  });

  // A remote repository must not be able to name paths on the runner's machine.
  const config: Record<string, string> = isLocal ? { 'protocol.file.allow': 'always' } : {};
  const nearby: Record<string, string> = {};
  for (const { name, path } of submodules) {
    const own = root && join(root, folder, path);
    if (own && existsSync(join(own, '.git'))) nearby[`submodule.${name}.url`] = own;
  }
  const update = ['submodule', '--quiet', 'update', '--force'];
  if (!(await git.attempt(update, { config: { ...config, ...nearby } })).ok) {
    await git.run(['submodule', '--quiet', 'sync']);
    await git.run(update, { config });
  }
  for (const { path } of submodules) await updateLevel(worktree, join(folder, path), depth + 1);
}

export function updateSubmodules(worktree: Worktree): Promise<void> {
  return updateLevel(worktree, '.', 1);
}

/** Describes what is in submodules and nowhere else: uncommitted changes, and commits that no remote has. */
export async function describeSubmoduleWork(worktree: Worktree): Promise<string> {
  if (!worktree.has('.gitmodules')) return '';
  const show = '--no-color --no-ext-diff --src-prefix="a/$displaypath/" --dst-prefix="b/$displaypath/"';
  const script = `git add --intent-to-add . && git diff ${show} HEAD -- &&
    git log --patch ${show} HEAD --not --remotes --tags "$sha1" --`;
  const foreach = ['submodule', '--quiet', 'foreach', '--recursive', script];
  return (await worktree.git.attempt(foreach, { maxOutput: MAX_REPORT })).stdout;
}
