import { isFinished } from '@muster/contracts';
import type { EventOf, Progress } from './progress';
import { finish, newAttempt, only, restart, type Step, type Surroundings } from './steps';

/** Whether this is the run that Muster itself started for the task's work. */
export function isOwnRun({ stage, awaitedRun }: Progress, runId: string | undefined): boolean {
  return stage === 'execute' && runId !== undefined && awaitedRun?.id === runId;
}

export function isRepeated({ settledClaimId, claim }: Progress, claimId: string | undefined): boolean {
  return claimId === settledClaimId && claimId !== claim?.id;
}

/** Takes the task, or renews the claim that is held. */
export function claim(before: Progress, event: EventOf<'claim'>, world: Surroundings): Step {
  const { claimId, claimant, runId, seconds } = event;
  const timerId = world.newId();
  const taken: Progress = before.claim
    ? before
    : { ...newAttempt(before), claimedBy: claimant, claimedAt: world.now, settledClaimId: null };
  const expiresAt = new Date(Date.parse(world.now) + seconds * 1000).toISOString();
  return {
    progress: {
      ...taken,
      status: 'claimed',
      isPooled: false,
      waitingFor: null,
      startedAt: before.startedAt ?? world.now,
      claim: { id: claimId, runId, expiresAt },
      awaitedTimerId: timerId,
    },
    effects: [{ type: 'set-timer', timerId, seconds }],
  };
}

export function dropClaim(progress: Progress, world: Surroundings): Step {
  return restart(progress, { status: 'available', claimedBy: null, claimedAt: null }, world);
}

/** A word is not proof: the task goes to its checks, if it has any. */
export function complete(progress: Progress, event: EventOf<'complete'>, world: Surroundings): Step {
  const { claimId, result } = event;
  if (isOwnRun(progress, claimId)) return only({ ...progress, verdict: { summary: result.summary } });
  const isDone =
    progress.status === 'completed' || (progress.work !== 'open' && !isFinished(progress.status));
  if (isDone || isRepeated(progress, claimId)) return only(progress);
  const attempts = Math.max(1, progress.attempts);
  const changes = {
    result,
    attempts,
    settledClaimId: claimId ?? null,
    settledAs: event.type,
    completedAt: null,
    cleared: { ...progress.cleared, review: false },
  };
  return restart(progress, { ...changes, status: 'in-progress', work: 'done' }, world);
}

export function fail(progress: Progress, { claimId, error }: EventOf<'fail'>, world: Surroundings): Step {
  if (isOwnRun(progress, claimId)) return only({ ...progress, verdict: { error } });
  if (progress.status === 'failed' || isRepeated(progress, claimId)) return only(progress);
  return finish({ ...progress, error, settledClaimId: claimId ?? null, settledAs: 'fail' }, 'failed', world);
}
