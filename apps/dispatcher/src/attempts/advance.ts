import { isFinished } from '@muster/contracts';
import { followAnswer, followDiscussion, requestChanges } from './answers';
import { assign, followRetirement, reopen, setAssignee } from './assignment';
import { attach, handBack } from './attachment';
import { claim, complete, dropClaim, fail } from './claims';
import { endStage } from './end-stage';
import type { EventOf, Progress, RunStage, TaskEvent } from './progress';
import { refusalOf } from './refusals';
import { revived } from './revived';
import {
  finish,
  only,
  proceed,
  restart,
  startStage,
  statusWhileQueued,
  type Step,
  type Surroundings,
} from './steps';

/** The life of a task: `(state, event) → (state, effects)`. A stale, repeated or refused event gives back the same state. */
export function advance(progress: Progress, event: TaskEvent, world: Surroundings): Step {
  const unchanged = only(progress);
  if (refusalOf(progress, event, world)) return unchanged;
  const isBlocked = progress.status === 'blocked';
  switch (event.type) {
    case 'unblocked':
      return isBlocked && world.unmet === 0 ? proceed(progress, world) : unchanged;
    case 'dependency-added':
      if (mustStepBack(progress, world)) return restart(progress, {}, world);
      return progress.stage === 'execute' && !progress.hasLateDependency
        ? only({ ...progress, hasLateDependency: true })
        : unchanged;
    case 'run-moved':
      return followRun(progress, event, world);
    case 'run-finished':
      if (progress.awaitedRun?.id !== event.runId) return unchanged;
      return progress.stage ? endStage(progress, event, world) : outliveWithdrawnRun(progress, event, world);
    case 'timer-fired': {
      if (progress.awaitedTimerId !== event.timerId) return unchanged;
      if (progress.claim) return dropClaim(progress, world);
      const due = { ...progress, awaitedTimerId: null };
      return due.stage ? startStage(due, due.stage as RunStage, world) : proceed(due, world);
    }
    case 'turn-granted':
      return progress.turn === 'queued'
        ? startStage({ ...progress, turn: 'held' }, 'merge', world)
        : unchanged;
    case 'dependency-stopped': {
      const fate = event.status === 'failed' ? 'failed' : 'was cancelled';
      return isBlocked && !progress.waitingFor
        ? only({ ...progress, waitingFor: `It needs "${event.key}", which ${fate}.` })
        : unchanged;
    }
    case 'covered-by-checkpoint':
      return progress.status === 'completed' ? only({ ...progress, verified: true }) : unchanged;
    case 'found-merged':
      return progress.status === 'completed' ? unchanged : adoptMerge(progress, event, world);
    case 'approval-answered':
      return followAnswer(progress, event, world);
    case 'discussion-moved':
      return followDiscussion(progress, event, world);
    case 'request-changes':
      return requestChanges(progress, event, world);
    case 'assign':
      return assign(progress, event, world);
    case 'set-assignee':
      return setAssignee(progress, event.assignee);
    case 'assignee-retired':
      return followRetirement(progress, event, world);
    case 'reopen':
      return reopen(progress, world);
    case 'claim':
      return claim(progress, event, world);
    case 'claimant-ended':
      return progress.claim?.runId === event.runId ? dropClaim(progress, world) : unchanged;
    case 'complete':
      return complete(progress, event, world);
    case 'fail':
      return fail(progress, event, world);
    case 'attach':
      return attach(progress, world);
    case 'hand-back':
      return handBack(progress, event, world);
    case 'cancel':
      return isFinished(progress.status) ? unchanged : cancel(progress, world);
    case 'retry':
      return retry(progress, world);
  }
}

/** Work that has begun goes on, and waits before its checks. A task that only checks must check again. */
function mustStepBack(progress: Progress, { rules, unmet }: Surroundings): boolean {
  const { status, claimedBy, work, isAttached } = progress;
  if (unmet === 0 || status === 'blocked' || isFinished(status)) return false;
  return !rules.stages.includes('execute') || (!claimedBy && work === 'open' && !isAttached);
}

function followRun(progress: Progress, event: EventOf<'run-moved'>, world: Surroundings): Step {
  const { runId, version, isRunning, waitingFor, runnerId } = event;
  if (!progress.stage || progress.awaitedRun?.id !== runId || progress.awaitedRun.version >= version)
    return only(progress);
  const isWork = progress.runId === runId;
  const taker = isWork && isRunning && (progress.assignedTo ?? (runnerId && `runner:${runnerId}`));
  return only({
    ...progress,
    status: isRunning || !isWork ? 'in-progress' : statusWhileQueued(progress),
    waitingFor,
    // A task that was sent back holds the merge queue, which must not stand still for a person, a budget or a provider.
    turn: (isWork || progress.stage === 'review') && isRunning && waitingFor ? null : progress.turn,
    awaitedRun: { id: runId, version },
    startedAt: progress.startedAt ?? world.now,
    ...(taker && { claimedBy: taker, claimedAt: progress.claimedAt ?? world.now }),
  });
}

/** A commit lands only once it has passed the task's checks. */
function adoptMerge(
  progress: Progress,
  { commit, onto }: EventOf<'found-merged'>,
  world: Surroundings,
): Step {
  const summary = `It landed as ${commit} after the backup that was restored. The record of its work is lost.`;
  const merged: Progress = {
    ...progress,
    attempts: Math.max(1, progress.attempts),
    startedAt: progress.startedAt ?? world.now,
    verified: world.rules.stages.includes('verify'),
    result: { summary, commit, baseCommit: onto },
  };
  return finish(merged, 'completed', world);
}

function cancel(progress: Progress, world: Surroundings): Step {
  const { awaitedRun, stage } = progress;
  if (!awaitedRun || stage !== 'merge') return finish(progress, 'cancelled', world);
  return {
    progress: { ...progress, isCancelling: true, waitingFor: 'Its merge to stop, or to land.' },
    effects: [{ type: 'withdraw-run', runId: awaitedRun.id }],
  };
}

function outliveWithdrawnRun(before: Progress, event: EventOf<'run-finished'>, world: Surroundings): Step {
  const { runId, outcome, workedAt } = event;
  // What it saved is where a person who attaches goes on.
  const hasWorked = runId === before.runId && before.work === 'open' && Boolean(workedAt.place?.directory);
  const saved = hasWorked && { result: outcome.result ?? null, workedAt };
  const progress = { ...before, awaitedRun: null, ...saved };
  return isFinished(progress.status) || progress.status === 'blocked'
    ? only(progress)
    : proceed(progress, world);
}

function retry(progress: Progress, world: Surroundings): Step {
  if (progress.status === 'blocked') return only({ ...progress, waitingFor: null });
  const canRetry = progress.status === 'failed' || progress.status === 'cancelled' || progress.isAttached;
  return canRetry ? proceed(revived(progress), world) : only(progress);
}
