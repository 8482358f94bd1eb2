import { LIMITS } from '@muster/contracts';
import { describeFailure, GitError } from '@muster/git';
import type { Checkout } from './checkout';
import type { Commit } from './clone';
import { listSome, type Stage, StageFailure } from './stage';
import type { Worktree } from './worktree';

async function describeConflict({ git }: Worktree, gitOutput: string): Promise<string> {
  const headlines = gitOutput.split('\n').filter((line) => line.startsWith('CONFLICT'));
  const diff = ['diff', '--no-color', '--no-ext-diff', '--no-textconv', '--diff-filter=U'];
  const hunks = await git.attempt(diff, { maxOutput: LIMITS.summary });
  return [...headlines, '', hunks.stdout].join('\n');
}

type Combined = { tree: string } | { conflicts: string[]; details: string };

async function combine(
  worktree: Worktree,
  command: 'cherry-pick' | 'merge',
  args: string[],
): Promise<Combined> {
  const picked = await worktree.git.attempt([command, '--no-commit', ...args], {
    config: { 'merge.conflictStyle': 'merge' },
  });
  if (picked.ok) return { tree: await worktree.git.run(['write-tree']) };

  const unmerged = await worktree.git.run(['ls-files', '-z', '--unmerged']);
  const files = new Set(Array.from(unmerged.matchAll(/\t([^\0]+)\0/g), ([, path = '']) => path));
  if (files.size === 0) throw new GitError(describeFailure(command, picked));
  return { conflicts: [...files], details: await describeConflict(worktree, picked.stdout) };
}

/** Applies a commit's change to a clean worktree, and gives the tree, or the files that conflict. */
export function pickOnto(worktree: Worktree, commit: string): Promise<Combined> {
  return combine(worktree, 'cherry-pick', [commit]);
}

/** Likewise for all that a commit has and the worktree's `HEAD` lacks. */
export function mergeInto(worktree: Worktree, commit: string): Promise<Combined> {
  return combine(worktree, 'merge', ['--no-ff', '--no-verify-signatures', commit]);
}

/** The task's change as one commit on `tip`. Its tree is that of `tip` if the branch has the change already. */
export async function applyWork(
  stage: Stage,
  checkout: Checkout,
  work: Commit,
  tip: string,
): Promise<Commit> {
  if (work.parent === tip) return work;
  const picked = await pickOnto(await checkout.at(tip), work.id);
  if ('tree' in picked) return stage.clone.createCommit({ ...picked, parent: tip, message: work.message });
  throw new StageFailure(
    'merge_conflict',
    `The change conflicts with what has landed on ${stage.workspace.branch} meanwhile, in ${listSome(picked.conflicts)}.`,
    picked.details,
  );
}
