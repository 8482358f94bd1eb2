import type { RunResult } from '@muster/contracts';
import { failStage, feedbackOn } from './failures';
import { endJudgement } from './judgements';
import { type EventOf, isJudged, type JudgedStage, type Progress, type RunStage } from './progress';
import {
  after,
  checkWork,
  finish,
  hasChanges,
  land,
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
  if (isJudged(stage)) return endJudgement(progress, stage, outcome, world);
  if (outcome.status === 'completed') {
    const result = verdict ? { ...outcome.result, ...verdict } : progress.result;
    return pass({ ...progress, result }, stage, outcome.result, world);
  }
  if (outcome.status === 'cancelled' || progress.isCancelling) return finish(progress, 'cancelled', world);
  // An agent that is stopped by a limit says what is done and what remains, which the next attempt should know.
  const output = outcome.status === 'paused' ? outcome.result?.summary : undefined;
  const feedback = feedbackOn(progress, stage, {
    ...outcome.failure,
    output: outcome.failure.output ?? output,
  });
  const paused = outcome.status === 'paused' && { runId: event.runId, agentId: progress.assignedTo };
  return failStage(progress, { ...feedback, ...(paused && { paused }) }, world);
}

function pass(
  before: Progress,
  stage: Exclude<RunStage, JudgedStage>,
  result: RunResult,
  world: Surroundings,
): Step {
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
