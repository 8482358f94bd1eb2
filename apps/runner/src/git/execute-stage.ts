import type { Executor } from '@muster/client/runner';
import { type Failure, messageOf, type Outcome } from '@muster/contracts';
import { noteIgnored, reportChanges, withReviewedDiff, writeDiff } from './report-changes';
import { contextIn, failureOf, note, type Stage, StageFailure, unlessStopped } from './stage';
import { findStartPoint, isResumed } from './start-point';
import { describeSubmoduleWork } from './submodules';
import type { UnsavedWork } from './unsaved-work';
import { WorkingFiles } from './working-files';
import type { Worktree } from './worktree';
import { worktreeIdOf } from './worktrees';

/** A failure that came first is the one to report. */
function failIfCompleted(outcome: Outcome, failure: Failure | undefined): Outcome {
  return failure && outcome.status === 'completed' ? { ...outcome, status: 'failed', failure } : outcome;
}

async function runTask(stage: Stage, worktree: Worktree, inner: Executor): Promise<Outcome> {
  const submodulesBefore = await describeSubmoduleWork(worktree);
  if (stage.context.signal.aborted) return { status: 'cancelled' };
  const outcome = await inner(contextIn(stage, worktree)).catch((error: unknown): Outcome => ({
    status: 'failed',
    failure: error instanceof StageFailure ? error.failure : failureOf('executor_error', messageOf(error)),
  }));
  const submodules = await describeSubmoduleWork(worktree);
  if (submodules === submodulesBefore || submodules === '') return outcome;
  await stage.context.write({ type: 'diff', text: submodules });
  const message =
    'The task changed files inside a submodule, and Muster pushes to no submodule. ' +
    "The change is in the run's transcript. Make it in a plan for the submodule's own repository.";
  return failIfCompleted(outcome, failureOf('git_failed', message, submodules));
}

async function pushWork(stage: Stage, push: Promise<void>, ref: string): Promise<Failure | undefined> {
  try {
    await push;
    await note(stage, `Saved the work as ${ref}.`);
    return undefined;
  } catch (error) {
    const message = `The work could not be pushed. The runner keeps it and tries again later. ${messageOf(error)}`;
    await note(stage, message);
    return failureOf('git_failed', message);
  }
}

/** A retry is told which commit holds the last attempt, and that may have run on another runner. */
async function fetchEarlierAttempts({ context, clone, workspace }: Stage): Promise<void> {
  if ((context.assignment.labels?.attempt ?? 1) === 1) return;
  await unlessStopped(context, clone.fetchAllWork(workspace.refPrefix));
}

/** The worktree in which the run was suspended, unless it has worked elsewhere since. It still has the ignored files. */
async function takeSuspended({ context, workspace, clone, worktrees }: Stage): Promise<Worktree | undefined> {
  const { runId, fence } = context.assignment;
  const kept = fence > 1 ? worktrees.take(workspace.key)?.through(clone) : undefined;
  if (kept?.suspension?.runId === runId && kept.suspension.fence === fence - 1) return kept;
  if (kept) await worktrees.remove(kept);
  return undefined;
}

async function createWorktree(stage: Stage, unsaved: UnsavedWork, base: string): Promise<Worktree> {
  const { context, workspace, clone, worktrees } = stage;
  const { session } = context.assignment;
  if (isResumed(stage)) await worktrees.release(workspace.key);
  const id = session && worktreeIdOf(session.id);
  return worktrees.create(clone, base, id && !unsaved.has(id) ? id : undefined);
}

/** Carries out a command or a prompt in a new worktree, and saves what it leaves however it ends. */
export async function executeStage(stage: Stage, unsaved: UnsavedWork, inner: Executor): Promise<Outcome> {
  const { context, workspace, worktrees } = stage;
  await fetchEarlierAttempts(stage);
  const start = await findStartPoint(stage);
  const worktree = (await takeSuspended(stage)) ?? (await createWorktree(stage, unsaved, start.base));
  const { suspension } = worktree;
  worktree.suspension = undefined;
  let fate: 'remove' | 'keep' | 'leave for recovery' = 'remove';
  try {
    const files = new WorkingFiles(stage, worktree, unsaved, start.base);
    await (suspension ? files.adopt(suspension.record) : files.prepare());
    fate = 'leave for recovery';
    if (start.work && !suspension) await files.restore(start.work);
    const work = await withReviewedDiff(stage);
    const ended = await runTask(stage, worktree, (inside) =>
      inner({ ...inside, assignment: { ...inside.assignment, work }, checkpoints: files }),
    );
    const record = await files.settled();
    const { base, ref } = record;
    const commit = await unsaved.commit(worktree, record);
    fate = 'remove';

    const pushFailure = commit && (await pushWork(stage, unsaved.push(worktree, { ref, commit }), ref));
    if (commit) await writeDiff(stage, base, commit);
    const loss = await noteIgnored(stage, worktree);
    const summary = [ended.result?.summary, !commit && loss].filter(Boolean).join('\n\n');
    const result = { ...ended.result, summary, ...(await reportChanges(stage, base, commit ?? base)) };
    const outcome = failIfCompleted({ ...ended, result }, pushFailure || undefined);
    if (outcome.status === 'completed' && !context.signal.aborted && !workspace.isLastStage) fate = 'keep';
    if (outcome.status === 'suspended' && !context.signal.aborted && !pushFailure) {
      worktree.suspension = { runId: context.assignment.runId, fence: context.assignment.fence, record };
      fate = 'keep';
    }
    return outcome;
  } finally {
    if (fate === 'keep') await worktrees.keep(workspace.key, worktree);
    else if (fate === 'remove') await worktrees.remove(worktree);
    else worktrees.disown(worktree);
  }
}
