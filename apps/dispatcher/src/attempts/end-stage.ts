import type { Failure, RunResult, Stage } from '@muster/contracts';
import { backOffSeconds, remedyFor } from './failure-policy';
import type { Progress, TaskEvent } from './progress';
import {
  after,
  beginAttempt,
  finish,
  only,
  releaseWorkspace,
  startStage,
  type Step,
  type Surroundings,
} from './steps';

/** A stage passes, sends the task back or fails. */
export function endStage(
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
  // An agent that is stopped by a limit says what is done and what remains, which the next attempt should know.
  const output = outcome.status === 'paused' ? outcome.result?.summary : undefined;
  return fail(progress, stage, { ...outcome.failure, output: outcome.failure.output ?? output }, world);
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
