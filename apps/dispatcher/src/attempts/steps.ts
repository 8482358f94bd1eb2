import { LIMITS, type TaskGate, type TaskStatus } from '@muster/contracts';
import { type Effect, isJudged, type Progress, type Rules, type RunStage } from './progress';

export interface Surroundings {
  rules: Rules;
  /** How many of the tasks that it waits for are not completed. */
  unmet: number;
  now: string;
  newId: () => string;
}

export interface Step {
  progress: Progress;
  effects: Effect[];
}

export function only(progress: Progress): Step {
  return { progress, effects: [] };
}

export function after(effects: Effect[], step: Step): Step {
  return { progress: step.progress, effects: [...effects, ...step.effects] };
}

/** The stage whose run is the task's own: its result is the task's. */
export function workStageOf({ stages }: Rules): RunStage {
  return stages.includes('execute') ? 'execute' : (stages[0] as RunStage);
}

export function hasChanges({ result }: Progress): boolean {
  return result?.commit !== result?.baseCommit;
}

export function statusWhileQueued({ starts }: Progress): TaskStatus {
  return starts === 'as-assigned' ? 'in-progress' : 'available';
}

/** Drops whatever the task waits for. A run takes a moment to die, so it stays awaited and nothing starts beside it. */
export function halt(progress: Progress): Step {
  const { stage, awaitedRun, awaitedApproval } = progress;
  const effects = releaseWorkspace(progress);
  if (awaitedRun && stage) effects.unshift({ type: 'withdraw-run', runId: awaitedRun.id });
  if (awaitedApproval) effects.push({ type: 'withdraw-approval', approvalId: awaitedApproval.id });
  const discussion = stage === 'discuss' ? undefined : progress.discussion;
  if (progress.discussion && !discussion)
    effects.push({ type: 'withdraw-discussion', discussionId: progress.discussion.id });
  const idle = {
    discussion,
    stage: null,
    awaitedTimerId: null,
    awaitedApproval: null,
    turn: null,
    claim: null,
    verdict: null,
  };
  return { progress: { ...progress, ...idle, isPooled: false, waitingFor: null }, effects };
}

/** Halts the task, and goes on from `changes`. */
export function restart(progress: Progress, changes: Partial<Progress>, world: Surroundings): Step {
  const halted = halt(progress);
  return after(halted.effects, proceed({ ...halted.progress, ...changes }, world));
}

/** What comes next for a task that is in no stage. Every start leads through here, so none can bypass a rule. */
export function proceed(before: Progress, world: Surroundings): Step {
  const { rules, unmet } = world;
  const progress: Progress = { ...before, isPooled: false };
  const wait = (status: TaskStatus, waitingFor: string | null): Progress => ({
    ...progress,
    status,
    waitingFor,
    turn: null,
  });
  const status = progress.status === 'in-progress' ? progress.status : statusWhileQueued(progress);

  if (unmet > 0 && !progress.isAttached) return only(wait('blocked', null));
  if (progress.awaitedRun) return only(wait(status, 'Its earlier run to stop.'));
  if (progress.isAttached) return only(wait('in-progress', 'The person who has attached to it.'));
  if (progress.work !== 'open') return resumeAtChecks({ ...progress, status: 'in-progress' }, world);

  const unclaimed = { claimedBy: null, claimedAt: null };
  if (progress.starts === 'when-taken') {
    const taker = progress.assignedTo
      ? `${progress.assignedTo} to take it up.`
      : 'A claim or an assignment: see "muster tasks assign".';
    return only({ ...wait(status, taker), ...unclaimed, isPooled: true, result: null });
  }
  if (progress.round > LIMITS.rounds || (rules.approval === 'before' && !progress.cleared.start))
    return askApproval({ ...progress, status: statusWhileQueued(progress) }, 'start_task', world);
  if (rules.discuss && !progress.discussion) return startDiscussion(progress, world);
  if (progress.needsAgent && rules.command === undefined)
    return startStage(
      { ...progress, status: 'in-progress', used: { ...progress.used, repeats: 0 } },
      'select',
      world,
    );
  const fresh = { ...newAttempt(progress), ...unclaimed, status: statusWhileQueued(progress) };
  const [first] = rules.stages;
  return first ? startStage(fresh, first, world) : land({ ...fresh, attempts: progress.attempts }, world);
}

function startDiscussion(progress: Progress, world: Surroundings): Step {
  const id = world.newId();
  return {
    progress: {
      ...progress,
      status: 'in-progress',
      stage: 'discuss',
      discussion: { id, version: 0 },
      waitingFor: null,
      turn: null,
    },
    effects: [{ type: 'start-discussion', discussionId: id }],
  };
}

export function newAttempt(progress: Progress): Progress {
  return {
    ...progress,
    attempts: progress.attempts + 1,
    used: { ...progress.used, repeats: 0 },
    cleared: { ...progress.cleared, merge: false, review: false },
    hasLateDependency: false,
    stageRunId: null,
    verified: false,
    result: null,
    workedAt: null,
  };
}

function resumeAtChecks(progress: Progress, world: Surroundings): Step {
  const { stages } = world.rules;
  // Its own commit lacks the work that it waited for. The merge runs the same checks on the two together.
  if (progress.work === 'overtaken' && stages.includes('merge') && hasChanges(progress))
    return land(progress, world);
  const needsBranch = stages.includes('branch') && (stages.includes('verify') || hasChanges(progress));
  return needsBranch ? startStage(progress, 'branch', world) : checkWork(progress, world);
}

export function checkWork(progress: Progress, world: Surroundings): Step {
  return world.rules.stages.includes('verify')
    ? startStage(progress, 'verify', world)
    : land(progress, world);
}

/** What follows the checks. With no repository, `before-merge` holds back the task's completion. */
export function land(progress: Progress, world: Surroundings): Step {
  const { stages, approval, reviews } = world.rules;
  const merges = stages.includes('merge');
  if (reviews && !progress.cleared.review && progress.work !== 'done-by-hand')
    return startStage({ ...progress, status: 'in-progress' }, 'review', world);
  if (merges && !hasChanges(progress)) return finish(progress, 'completed', world);
  if (approval === 'before-merge' && !progress.cleared.merge)
    return askApproval({ ...progress, status: 'in-progress' }, 'merge_task', world);
  return merges ? startStage(progress, 'merge', world) : finish(progress, 'completed', world);
}

/** A person may take days, so the task gives up its turn in the merge queue. */
export function askApproval(progress: Progress, gate: TaskGate['operation'], world: Surroundings): Step {
  const id = world.newId();
  const waitingFor = `A person's approval to ${gate.replace('_task', '')}. See "muster approvals".`;
  return {
    progress: { ...progress, stage: 'approval', turn: null, awaitedApproval: { id, gate }, waitingFor },
    effects: [{ type: 'ask-approval', approvalId: id, gate }],
  };
}

export function startStage(progress: Progress, stage: RunStage, world: Surroundings): Step {
  if (stage === 'merge' && progress.turn !== 'held') {
    return only({
      ...progress,
      stage,
      turn: 'queued',
      queuedAt: world.now,
      waitingFor: 'Its turn in the merge queue.',
    });
  }
  const runId = world.newId();
  // A merge is quickest where the work is, and a judge may be anywhere.
  const before = progress.stage && isJudged(progress.stage) ? progress.runId : progress.stageRunId;
  const follows = stage === 'execute' || stage === 'select' || stage === 'triage' ? null : before;
  return {
    progress: {
      ...progress,
      stage,
      waitingFor: null,
      runId: stage === workStageOf(world.rules) ? runId : progress.runId,
      stageRunId: runId,
      awaitedRun: { id: runId, version: 0 },
    },
    effects: [{ type: 'start-run', runId, stage, follows: follows ?? undefined }],
  };
}

export function releaseWorkspace({ attempts, stage }: Progress): Effect[] {
  return stage && attempts > 0 ? [{ type: 'release-workspace', attempt: attempts }] : [];
}

export function finish(
  before: Progress,
  status: 'completed' | 'failed' | 'cancelled',
  world: Surroundings,
): Step {
  const { progress, effects } = halt(before);
  const error = status === 'failed' ? progress.error : null;
  return {
    progress: { ...progress, status, error, completedAt: world.now, isCancelling: false, isAttached: false },
    effects,
  };
}
