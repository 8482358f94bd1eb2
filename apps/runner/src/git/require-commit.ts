import type { Commit } from './clone';
import { fetchTip, type Stage, StageFailure, unlessStopped } from './stage';

/** The commit that a verify or merge run names, fetched if another runner made it. */
export async function requireCommit(stage: Stage, id: string): Promise<Commit> {
  const { context, clone, workspace } = stage;
  const saved = await unlessStopped(context, clone.findWork(id, workspace.refPrefix));
  if (saved) return saved;
  // A task that changed nothing has no ref: its commit is one of the branch.
  await fetchTip(stage);
  const onBranch = await clone.readCommit(id);
  if (onBranch) return onBranch;
  const message = `The commit ${id} is no longer under ${workspace.refPrefix} in ${clone.origin.url}. Retry the task.`;
  throw new StageFailure('git_failed', message);
}
