import type { Outcome } from '@muster/contracts';
import { findCommit, listRemoteRefs, type PushResult, resolveRevision } from '@muster/git';
import { pauseAfterRefusal, swapBranch } from './move-branch';
import { findPartialFilter } from './partial-clone';
import { fetchTip, note, refOf, type Stage, StageFailure, unlessStopped } from './stage';

async function listBranches({ context, clone }: Stage): Promise<Map<string, string>> {
  const refs = await unlessStopped(context, listRemoteRefs(clone.git, clone.origin.url, ['refs/heads/*']));
  return new Map([...refs].map(([ref, commit]) => [ref.slice('refs/heads/'.length), commit]));
}

/** For a repository whose HEAD names a branch that does not exist. */
async function startWithoutHead(stage: Stage): Promise<string> {
  const { clone } = stage;
  // A bare repository's HEAD often still says "master" after "main" was pushed to it.
  const branches = clone.origin.root ? [] : [...(await listBranches(stage))];
  const [first, ...others] = branches.filter(([name]) => !name.startsWith('muster/'));
  if (others.length > 0) {
    const message = `The HEAD of ${clone.origin.url} names no branch. Set "base" in the plan.`;
    throw new StageFailure('git_failed', message);
  }
  if (first) return first[1];
  await note(stage, 'The repository has no commit yet, so the branch starts with an empty one.');
  const tree = await clone.git.run(['mktree']);
  return (await clone.createCommit({ tree, parent: undefined, message: 'Start with an empty tree' })).id;
}

async function findStart(stage: Stage, base: string | undefined): Promise<string> {
  const { context, clone } = stage;
  const named = await unlessStopped(context, resolveRevision(clone.git, clone.origin, base ?? 'HEAD'));
  if (named) return named;
  if (base === undefined) return startWithoutHead(stage);
  const isFullId = /^[0-9a-f]{40,64}$/.test(base);
  const commit = isFullId ? base : await findCommit(clone.git, base);
  if (commit) return commit;
  const message = `${clone.origin.url} has no branch, tag or commit "${base}". Correct "base" in the plan.`;
  throw new StageFailure('git_failed', message);
}

async function pushNewBranch(stage: Stage, start: string): Promise<PushResult> {
  const { clone, workspace } = stage;
  if (!(await findPartialFilter(clone.git, clone.origin))) return swapBranch(stage, start, '');
  // In git 2.39, a partial clone never answers a push of only commits that it has cloned. A new one goes along.
  const filler = await clone.createCommit({
    tree: `${start}^{tree}`,
    parent: start,
    message: 'Make a branch',
  });
  const result = await swapBranch(stage, start, '', [`+${filler.id}:${refOf(stage)}`]);
  await clone.deleteWork(workspace.refPrefix);
  return result;
}

/** Git keeps branches like files, so one name cannot be both a branch and the folder of another. */
function requireRoomFor(branch: string, others: string[]): void {
  const rival = others.find((other) => branch.startsWith(`${other}/`) || other.startsWith(`${branch}/`));
  if (!rival) return;
  const message = `Git cannot make the branch "${branch}" while there is one named "${rival}". Set "branch" in the plan to another name, or rename that one.`;
  throw new StageFailure('git_failed', message);
}

/** The commit that `base` names in the repository now. */
export async function fetchBase(stage: Stage, base: string | undefined): Promise<string> {
  const { context, clone } = stage;
  const start = await findStart(stage, base);
  if (!(await clone.readCommit(start))) await unlessStopped(context, clone.fetch(start));
  return start;
}

async function createBranch(stage: Stage, base: string | undefined): Promise<string> {
  const { context, workspace } = stage;
  const start = await fetchBase(stage, base);
  for (;;) {
    context.signal.throwIfAborted();
    const result = await pushNewBranch(stage, start);
    if (result.status === 'pushed') return start;
    const branches = await listBranches(stage);
    if (branches.has(workspace.branch)) return fetchTip(stage);
    requireRoomFor(workspace.branch, [...branches.keys()]);
    if (result.status !== 'checked-out') throw new StageFailure('git_failed', result.message);
    await pauseAfterRefusal(stage);
  }
}

/** Makes the plan's branch, unless it exists. */
export async function branchStage(stage: Stage, base: string | undefined): Promise<Outcome> {
  const { branch } = stage.workspace;
  const commit = (await listBranches(stage)).get(branch) ?? (await createBranch(stage, base));
  return {
    status: 'completed',
    result: { summary: `${branch} is at ${commit}.`, commit, baseCommit: commit },
  };
}
