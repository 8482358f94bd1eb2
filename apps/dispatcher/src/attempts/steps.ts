import type { Stage } from '@muster/contracts';
import type { Effect, Progress, Rules } from './progress';

export interface Surroundings {
  rules: Rules;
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

export function beginAttempt(progress: Progress, world: Surroundings): Step {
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

export function startStage(progress: Progress, stage: Stage, world: Surroundings): Step {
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

export function releaseWorkspace({ attempts, stage }: Progress): Effect[] {
  return stage ? [{ type: 'release-workspace', attempt: attempts }] : [];
}

export function finish(
  progress: Progress,
  status: 'completed' | 'failed' | 'cancelled',
  world: Surroundings,
): Step {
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
