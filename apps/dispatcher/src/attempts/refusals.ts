import { isFinished } from '@muster/contracts';
import { isAssignedAsAsked } from './assignment';
import { isOwnRun, isRepeated } from './claims';
import type { EventOf, Progress, TaskEvent } from './progress';
import type { Surroundings } from './steps';

type Facts = Pick<Surroundings, 'rules' | 'unmet' | 'now'>;

export const STALE_CLAIM = 'is not held by this claim: it has expired or was taken away, or was never made.';
const BLOCKED = 'is blocked: tasks that it depends on are not completed.';

/** Why a request cannot be met, as the end of a sentence that begins with the task. */
export function refusalOf(progress: Progress, event: TaskEvent, facts: Facts): string | undefined {
  const isCompleted = progress.status === 'completed';
  switch (event.type) {
    case 'assign':
      return isAssignedAsAsked(progress, event.assignee) ? undefined : whyNotTakenAway(progress, facts);
    case 'set-assignee':
      return event.assignee === progress.assignedTo ? undefined : whyNotTakenAway(progress, facts);
    case 'reopen':
      return whyNotTakenAway(progress, facts);
    case 'claim':
      return whyNotClaimed(progress, event, facts);
    case 'complete':
    case 'fail':
      return whyNotSettled(progress, event, facts);
    case 'attach':
      if (progress.isAttached) return undefined;
      if (progress.claim) return `is claimed by ${progress.claimedBy}. Unassign it first.`;
      return (
        whyNotInterrupted(progress, facts) ?? (facts.unmet > 0 && !progress.claimedBy ? BLOCKED : undefined)
      );
    case 'hand-back':
      if (!progress.isAttached) return 'is not attached, so there is nothing to hand back.';
      return progress.awaitedRun ? 'is still being stopped. Try again in a moment.' : undefined;
    case 'request-changes':
      if (facts.rules.command !== undefined) return 'runs a command, so there is no agent to ask.';
      if (progress.stage === 'execute') return 'is being worked on. Send its agent a message instead.';
      return progress.result && !progress.claim
        ? whyNotTakenAway(progress, facts)
        : 'has no work to change yet.';
    case 'cancel':
    case 'retry':
      return isCompleted ? 'is completed.' : undefined;
    default:
      return undefined;
  }
}

function whyNotInterrupted({ status, stage, awaitedRun }: Progress, { rules }: Facts): string | undefined {
  if (status === 'completed') return 'is completed.';
  if (!rules.stages.includes('execute'))
    return 'has no work of its own: it only gathers or checks other tasks.';
  return stage === 'merge' && awaitedRun ? 'is being merged. Try again once that has ended.' : undefined;
}

function whyNotTakenAway(progress: Progress, facts: Facts): string | undefined {
  return progress.isAttached
    ? 'is attached: a person works on it. Hand it back, retry it or cancel it first.'
    : whyNotInterrupted(progress, facts);
}

/** A claim is over at its time, even if the timer that returns the task to the pool is late. */
function holds({ claim }: Progress, claimId: string | undefined, now: string): boolean {
  return claim !== null && claim.id === claimId && claim.expiresAt > now;
}

function whyNotClaimed(progress: Progress, event: EventOf<'claim'>, facts: Facts): string | undefined {
  const { status, assignedTo, claimedBy, starts, isPooled, waitingFor } = progress;
  const { stages, approval, reviews } = facts.rules;
  if (holds(progress, event.claimId, facts.now)) return undefined;
  if (event.renews) return STALE_CLAIM;
  if (isOwnRun(progress, event.runId)) return 'is the one that you are working on. It needs no claim.';
  if (progress.claim) return `is already claimed by ${claimedBy}.`;
  if (isFinished(status)) return `is ${status}.`;
  if (status === 'blocked') return BLOCKED;
  if (assignedTo && (assignedTo !== event.claimant || starts !== 'when-taken'))
    return `is assigned to ${assignedTo}.`;
  if (starts !== 'when-taken') return 'runs by itself. To put it in the pool, set its status to open.';
  if (!isPooled)
    return `is not available yet. ${waitingFor ? `It waits for: ${waitingFor}` : 'It is being checked.'}`;
  if (approval === 'before') return "needs a person's approval to start. Assign it instead.";
  const judgedBy = stages.includes('verify') ? 'checks' : reviews && 'a review';
  if (event.runId && stages.includes('merge') && judgedBy)
    return `has ${judgedBy}, which would not see work in your worktree. Assign it to yourself, and it gets its own.`;
  return undefined;
}

function whyNotSettled(
  progress: Progress,
  event: EventOf<'complete' | 'fail'>,
  facts: Facts,
): string | undefined {
  const { claimId, overrules } = event;
  if (claimId !== undefined) {
    const isHeld = holds(progress, claimId, facts.now) || isOwnRun(progress, claimId);
    if (isHeld) return undefined;
    if (!isRepeated(progress, claimId)) return STALE_CLAIM;
    const wasGivenUp = progress.settledAs === 'fail';
    return wasGivenUp === (event.type === 'fail')
      ? undefined
      : `has already been reported as ${wasGivenUp ? 'failed' : 'done'}.`;
  }
  if (progress.status === (event.type === 'complete' ? 'completed' : 'failed')) return undefined;
  if (progress.claim && !overrules)
    return `is claimed by ${progress.claimedBy}. Give the claim's id, or unassign it.`;
  if (event.type === 'complete' && facts.unmet > 0) return BLOCKED;
  return whyNotTakenAway(progress, facts);
}
