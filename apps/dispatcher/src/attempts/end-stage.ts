import type { Failure, RunResult } from '@muster/contracts';
import { backOffSeconds, remedyFor } from './failure-policy';
import type { EventOf, Progress, RunStage } from './progress';
import {
  after,
  checkWork,
  finish,
  hasChanges,
  land,
  only,
  proceed,
  releaseWorkspace,
  startStage,
  statusWhileQueued,
  type Step,
  type Surroundings,
} from './steps';

/** A stage passes, sends the task back or fails. */
export function endStage(before: Progress, event: EventOf<'run-finished'>, world: Surroundings): Step {
  const { outcome, workedAt } = event;
  const { verdict } = before;
  const stage = before.stage as RunStage;
  const isWork = before.runId === event.runId;
  const progress: Progress = {
    ...before,
    status: 'in-progress',
    awaitedRun: null,
    verdict: null,
    startedAt: before.startedAt ?? world.now,
    ...(isWork && { result: outcome.result ?? null, workedAt }),
  };
  if (verdict && 'error' in verdict) return finish({ ...progress, error: verdict.error }, 'failed', world);
  if (outcome.status === 'completed') {
    const result = verdict ? { ...outcome.result, ...verdict } : progress.result;
    return pass({ ...progress, result }, stage, outcome.result, world);
  }
  if (outcome.status === 'cancelled' || progress.isCancelling) return finish(progress, 'cancelled', world);
  // An agent that is stopped by a limit says what is done and what remains, which the next attempt should know.
  const output = outcome.status === 'paused' ? outcome.result?.summary : undefined;
  return fail(progress, stage, { ...outcome.failure, output: outcome.failure.output ?? output }, world);
}

function pass(before: Progress, stage: RunStage, result: RunResult, world: Surroundings): Step {
  const { stages } = world.rules;
  const progress: Progress = { ...before, used: { ...before.used, repeats: 0 } };
  switch (stage) {
    case 'branch':
      if (!stages.includes('execute')) return finish(progress, 'completed', world);
      return progress.work === 'open'
        ? startStage({ ...progress, status: statusWhileQueued(progress) }, 'execute', world)
        : checkWork(progress, world);
    case 'execute':
      return world.unmet > 0 || progress.hasLateDependency
        ? awaitLateDependencies(progress, world)
        : checkWork({ ...progress, work: 'done' }, world);
    case 'verify':
      return land({ ...progress, verified: true }, world);
    case 'merge': {
      // The merge knows what landed; the work knows what it said and cost.
      const landed = { ...progress.result, ...result, summary: progress.result?.summary ?? '' };
      return finish({ ...progress, result: landed, verified: stages.includes('verify') }, 'completed', world);
    }
  }
}

/** Subtasks were added while it worked. Its checks are to see their work too. */
function awaitLateDependencies(progress: Progress, world: Surroundings): Step {
  const result =
    progress.result && !hasChanges(progress)
      ? { ...progress.result, commit: undefined, baseCommit: undefined }
      : progress.result;
  return after(
    releaseWorkspace(progress),
    proceed({ ...progress, result, stage: null, work: 'overtaken' }, world),
  );
}

function fail(before: Progress, stage: RunStage, failure: Failure, world: Surroundings): Step {
  const { used } = before;
  const remedy = remedyFor(stage, failure.reason, used, world.rules);
  if (remedy === 'repeat-stage') {
    return wait({ ...before, used: { ...used, repeats: used.repeats + 1 } }, used.repeats, failure, world);
  }

  const { commit, baseCommit } = before.result ?? {};
  const feedback = { stage, failure, ...(commit !== baseCommit && { commit }) };
  const progress: Progress = { ...before, feedback, error: failure.message, work: 'open' };
  // Another attempt would start over, without what the person did.
  if (before.work === 'done-by-hand') return finish(progress, 'failed', world);
  const ended = releaseWorkspace(progress);
  switch (remedy) {
    case 'send-back':
      // It keeps its turn, so nothing can land under it a second time.
      return after(
        ended,
        proceed({ ...progress, stage: null, used: { ...used, sendBacks: used.sendBacks + 1 } }, world),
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
      const available: Progress = {
        ...progress,
        status: statusWhileQueued(progress),
        stage: null,
        turn: null,
      };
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
