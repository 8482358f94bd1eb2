import type { Executor } from '@muster/client/runner';
import { type Failure, messageOf, type Outcome } from '@muster/contracts';
import { prepare } from './prepare';
import { reportChanges, writeDiff } from './report-changes';
import { readPreparedTree } from './snapshot';
import { contextIn, failureOf, fetchTip, note, refOf, type Stage, unlessStopped } from './stage';
import { describeSubmoduleWork } from './submodules';
import type { UnsavedWork, WorkRecord } from './unsaved-work';
import type { Worktree } from './worktree';

/** A failure that came first is the one to report. */
function failIfCompleted(outcome: Outcome, failure: Failure | undefined): Outcome {
  return failure && outcome.status === 'completed' ? { ...outcome, status: 'failed', failure } : outcome;
}

async function runTask(stage: Stage, worktree: Worktree, inner: Executor): Promise<Outcome> {
  const submodulesBefore = await describeSubmoduleWork(worktree);
  if (stage.context.signal.aborted) return { status: 'cancelled' };
  const outcome = await inner(contextIn(stage, worktree)).catch((error: unknown): Outcome => ({
    status: 'failed',
    failure: failureOf('executor_error', messageOf(error)),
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
  await unlessStopped(context, clone.fetch(`+${workspace.refPrefix}/*:refs/earlier/*`));
}

/** Carries out a command or a prompt in a new worktree, and saves what it leaves however it ends. */
export async function executeStage(stage: Stage, unsaved: UnsavedWork, inner: Executor): Promise<Outcome> {
  const { context, workspace, clone, worktrees } = stage;
  await fetchEarlierAttempts(stage);
  const base = await fetchTip(stage);
  const worktree = await worktrees.create(clone, base);
  let fate: 'remove' | 'keep' | 'leave for recovery' = 'remove';
  try {
    const copied = await prepare(stage, worktree, base);
    const preparedTree = workspace.setup.length > 0 ? await readPreparedTree(worktree) : undefined;
    const ref = refOf(stage);
    const { commitMessage: message } = workspace;
    const record: WorkRecord = { url: clone.origin.url, ref, base, preparedTree, copied, message };
    await unsaved.write(worktree.id, record);

    fate = 'leave for recovery';
    const ended = await runTask(stage, worktree, inner);
    const commit = await unsaved.commit(worktree, record);
    fate = 'remove';

    const pushFailure = commit && (await pushWork(stage, unsaved.push(worktree, { ref, commit }), ref));
    if (commit) await writeDiff(stage, base, commit);
    const result = { summary: '', ...ended.result, ...(await reportChanges(stage, base, commit ?? base)) };
    const outcome = failIfCompleted({ ...ended, result }, pushFailure || undefined);
    if (outcome.status === 'completed' && !context.signal.aborted) fate = 'keep';
    return outcome;
  } finally {
    if (fate === 'keep') await worktrees.keep(workspace.key, worktree);
    else if (fate === 'remove') await worktrees.remove(worktree);
    else worktrees.disown(worktree);
  }
}
