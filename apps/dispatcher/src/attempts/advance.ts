import { type Failure, isFinished, type RunResult, type Stage } from '@muster/contracts';
import { backOffSeconds, remedyFor } from './failure-policy';
import { type Effect, initialProgress, type Progress, type Rules, type TaskEvent } from './progress';

export interface Surroundings {
  rules: Rules;
  now: string;
  newId: () => string;
}

export interface Step {
  progress: Progress;
  effects: Effect[];
}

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

function only(progress: Progress): Step {
  return { progress, effects: [] };
}

function after(effects: Effect[], step: Step): Step {
  return { progress: step.progress, effects: [...effects, ...step.effects] };
}

function beginAttempt(progress: Progress, world: Surroundings): Step {
  const [first] = world.rules.stages;
  if (!first) return finish(progress, 'completed', world);
  const fresh: Progress = {
    ...progress,
    status: 'available',
    attempts: progress.attempts + 1,
    used: { ...progress.used, repeats: 0 },
    stageRunId: null,
    verified: false,
    result: null,
    workedAt: null,
  };
  return startStage(fresh, first, world);
}

function startStage(progress: Progress, stage: Stage, world: Surroundings): Step {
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
  return {
    progress: {
      ...progress,
      stage,
      waitingFor: null,
      runId: stage === world.rules.stages[0] ? runId : progress.runId,
      stageRunId: runId,
      awaitedRun: { id: runId, version: 0 },
    },
    effects: [{ type: 'start-run', runId, stage, follows: progress.stageRunId ?? undefined }],
  };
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

function endStage(
  before: Progress,
  event: Extract<TaskEvent, { type: 'run-finished' }>,
  world: Surroundings,
): Step {
  const { outcome, workedAt } = event;
  const stage = before.stage as Stage;
  const isFirstStage = before.runId === event.runId;
  const progress: Progress = {
    ...before,
    status: 'in-progress',
    awaitedRun: null,
    startedAt: before.startedAt ?? world.now,
    ...(isFirstStage && { result: outcome.result ?? null, workedAt }),
  };
  if (outcome.status === 'completed') return pass(progress, stage, outcome.result, world);
  if (outcome.status === 'cancelled' || progress.isCancelling) return finish(progress, 'cancelled', world);
  return fail(progress, stage, outcome.failure, world);
}

function pass(before: Progress, stage: Stage, result: RunResult, world: Surroundings): Step {
  const progress: Progress = {
    ...before,
    used: { ...before.used, repeats: 0 },
    verified: before.verified || stage === 'verify',
    // The merge knows what landed; the work knows what it said and cost.
    result:
      stage === 'merge'
        ? { ...before.result, ...result, summary: before.result?.summary ?? '' }
        : before.result,
  };
  const next = world.rules.stages[world.rules.stages.indexOf(stage) + 1];
  const hasNothingToMerge = next === 'merge' && progress.result?.commit === progress.result?.baseCommit;
  return next && !hasNothingToMerge
    ? startStage(progress, next, world)
    : finish(progress, 'completed', world);
}

function fail(before: Progress, stage: Stage, failure: Failure, world: Surroundings): Step {
  const { used } = before;
  const remedy = remedyFor(stage, failure.reason, used, world.rules);
  if (remedy === 'repeat-stage') {
    return wait({ ...before, used: { ...used, repeats: used.repeats + 1 } }, used.repeats, failure, world);
  }

  const { commit, baseCommit } = before.result ?? {};
  const feedback = { stage, failure, ...(commit !== baseCommit && { commit }) };
  const progress: Progress = { ...before, feedback, error: failure.message };
  const ended = releaseWorkspace(progress);
  switch (remedy) {
    case 'send-back':
      // It keeps its turn, so nothing can land under it a second time.
      return after(
        ended,
        beginAttempt({ ...progress, used: { ...used, sendBacks: used.sendBacks + 1 } }, world),
      );
    case 'repair': {
      const repairs = used.repairs + 1;
      const blocked: Progress = {
        ...progress,
        status: 'blocked',
        stage: null,
        waitingFor: null,
        used: { ...used, repairs },
      };
      return after([...ended, { type: 'add-repair', failure }], only(blocked));
    }
    case 'retry': {
      const available: Progress = { ...progress, status: 'available', stage: null, turn: null };
      return after(
        ended,
        wait({ ...available, used: { ...used, retries: used.retries + 1 } }, used.retries, failure, world),
      );
    }
    case 'give-up':
      return finish(progress, 'failed', world);
  }
}

function wait(progress: Progress, timesSoFar: number, failure: Failure, world: Surroundings): Step {
  const timerId = world.newId();
  const seconds = backOffSeconds(timesSoFar);
  return {
    progress: {
      ...progress,
      awaitedTimerId: timerId,
      waitingFor: `Trying again in ${seconds} s: ${failure.message}`,
    },
    effects: [{ type: 'set-timer', timerId, seconds }],
  };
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

function releaseWorkspace({ attempts, stage }: Progress): Effect[] {
  return stage ? [{ type: 'release-workspace', attempt: attempts }] : [];
}

function finish(progress: Progress, status: 'completed' | 'failed' | 'cancelled', world: Surroundings): Step {
  return {
    progress: {
      ...progress,
      status,
      stage: null,
      waitingFor: null,
      error: status === 'failed' ? progress.error : null,
      completedAt: world.now,
      awaitedRun: null,
      awaitedTimerId: null,
      turn: null,
      isCancelling: false,
    },
    effects: releaseWorkspace(progress),
  };
}
