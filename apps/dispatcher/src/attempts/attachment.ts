import type { EventOf, Progress } from './progress';
import { only, restart, type Step, type Surroundings } from './steps';

/** Pauses a task for a person. Its result keeps the work so far. */
export function attach(progress: Progress, world: Surroundings): Step {
  if (progress.isAttached) return only(progress);
  const attempts = Math.max(1, progress.attempts);
  const changes = { isAttached: true, attempts, completedAt: null, error: null };
  return restart(progress, { ...changes, status: 'in-progress', work: 'open' }, world);
}

/** The work has changed, so no earlier check or approval covers it. */
export function handBack(progress: Progress, { work }: EventOf<'hand-back'>, world: Surroundings): Step {
  return restart(
    progress,
    {
      isAttached: false,
      work: 'done-by-hand',
      verified: false,
      stageRunId: null,
      used: { ...progress.used, repeats: 0 },
      cleared: { ...progress.cleared, merge: false },
      result: { ...progress.result, ...work, summary: progress.result?.summary || 'Done by hand.' },
    },
    world,
  );
}
