import { isFinished } from '@muster/contracts';
import { endStage } from './end-stage';
import { type Effect, initialProgress, type Progress, type TaskEvent } from './progress';
import { after, beginAttempt, finish, only, startStage, type Step, type Surroundings } from './steps';

/** The life of a task: `(state, event) → (state, effects)`. A stale or repeated event gives back the same state. */
export function advance(progress: Progress, event: TaskEvent, world: Surroundings): Step {
  const unchanged = only(progress);
  const isBlocked = progress.status === 'blocked';
  switch (event.type) {
    case 'unblocked':
      return isBlocked ? beginAttempt(progress, world) : unchanged;
    case 'run-moved':
      return followRun(progress, event, world);
    case 'run-finished':
      if (progress.awaitedRun?.id !== event.runId) return unchanged;
      return progress.stage ? endStage(progress, event, world) : outliveWithdrawnRun(progress, world);
    case 'timer-fired': {
      if (progress.awaitedTimerId !== event.timerId) return unchanged;
      const due = { ...progress, awaitedTimerId: null };
      return due.stage ? startStage(due, due.stage, world) : beginAttempt(due, world);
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
    case 'cancel':
      return isFinished(progress.status) ? unchanged : cancel(progress, world);
    case 'retry':
      return retry(progress, event.isUnblocked, world);
  }
}

function followRun(
  progress: Progress,
  event: Extract<TaskEvent, { type: 'run-moved' }>,
  world: Surroundings,
): Step {
  const { runId, version, isRunning, waitingFor } = event;
  if (!progress.stage || progress.awaitedRun?.id !== runId || progress.awaitedRun.version >= version)
    return only(progress);
  const isFirstStage = progress.runId === runId;
  const status = isRunning || !isFirstStage ? 'in-progress' : 'available';
  return only({
    ...progress,
    status,
    waitingFor,
    awaitedRun: { id: runId, version },
    startedAt: progress.startedAt ?? world.now,
  });
}

function cancel(progress: Progress, world: Surroundings): Step {
  const { awaitedRun } = progress;
  const cancelled = finish(progress, 'cancelled', world);
  if (!awaitedRun) return cancelled;
  const withdraw: Effect[] = [{ type: 'withdraw-run', runId: awaitedRun.id }];
  if (progress.stage === 'merge') {
    return after(
      withdraw,
      only({ ...progress, isCancelling: true, waitingFor: 'Its merge to stop, or to land.' }),
    );
  }
  // Its processes take a moment to die, and a retry must not start beside them.
  return after(withdraw, { ...cancelled, progress: { ...cancelled.progress, awaitedRun } });
}

function outliveWithdrawnRun(before: Progress, world: Surroundings): Step {
  const progress = { ...before, awaitedRun: null };
  return isFinished(progress.status) ? only(progress) : beginAttempt(progress, world);
}

function retry(progress: Progress, isUnblocked: boolean, world: Surroundings): Step {
  if (progress.status === 'blocked') return only({ ...progress, waitingFor: null });
  if (progress.status !== 'failed' && progress.status !== 'cancelled') return only(progress);
  const { attempts, feedback, runId, stageRunId, awaitedRun } = progress;
  const reset: Progress = { ...initialProgress(null), attempts, feedback, runId, stageRunId };
  if (awaitedRun)
    return only({ ...reset, status: 'available', awaitedRun, waitingFor: 'Its cancelled run to stop.' });
  return isUnblocked ? beginAttempt(reset, world) : only(reset);
}
