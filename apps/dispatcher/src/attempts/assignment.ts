import { AUTO_AGENT, isFinished } from '@muster/contracts';
import type { Effect, EventOf, Progress } from './progress';
import { revived } from './revived';
import { after, only, restart, type Step, type Surroundings } from './steps';

function notices(former: string | null, assignee: string | null): Effect[] {
  if (former === assignee) return [];
  const effects: Effect[] = former ? [{ type: 'tell-agent', agentId: former, action: 'unassigned' }] : [];
  if (!assignee) return effects;
  return [...effects, { type: 'tell-agent', agentId: assignee, action: former ? 'reassigned' : 'assigned' }];
}

/** Whoever takes over starts afresh, and an approval that named another agent does not cover them. */
function startOver(before: Progress, changes: Partial<Progress>, world: Surroundings): Step {
  const { used, cleared, work, claimedBy, claimedAt } = revived(before);
  const progress = isFinished(before.status) ? revived(before) : before;
  return restart(progress, { used, cleared, work, claimedBy, claimedAt, ...changes }, world);
}

/** Whether the task is, or was, being done by this assignee already. */
export function isAssignedAsAsked(progress: Progress, assignee: string | null): boolean {
  const { assignedTo, starts, status, claim, work } = progress;
  if (assignee !== assignedTo || claim) return false;
  if (assignee === null) return !progress.needsAgent;
  return !isFinished(status) && (starts !== 'when-taken' || work !== 'open');
}

export function setAssignee(progress: Progress, assignee: string | null): Step {
  if (assignee === progress.assignedTo) return only(progress);
  return after(notices(progress.assignedTo, assignee), only({ ...progress, assignedTo: assignee }));
}

export function assign(
  progress: Progress,
  { assignee: named, round }: EventOf<'assign'>,
  world: Surroundings,
): Step {
  if (isAssignedAsAsked(progress, named)) return only(progress);
  const assignee = named === AUTO_AGENT ? null : named;
  const changes: Partial<Progress> = {
    assignedTo: assignee,
    needsAgent: named === AUTO_AGENT,
    starts: named ? 'as-assigned' : 'when-taken',
    round,
    // Otherwise, unassigning leaves the status as it is.
    ...(progress.status === 'claimed' && { status: 'available' }),
  };
  const staysStopped = named === null && isFinished(progress.status);
  return after(
    notices(progress.assignedTo, assignee),
    staysStopped ? only({ ...progress, ...changes }) : startOver(progress, changes, world),
  );
}

/** Puts a task back in the pool as open, whatever it was doing. */
export function reopen(progress: Progress, world: Surroundings): Step {
  const isOpen = progress.isPooled && progress.status === 'available';
  return isOpen ? only(progress) : startOver(progress, { starts: 'when-taken', status: 'available' }, world);
}

/** Work that is done still goes to its checks and its merge. Any other passes to the heir, or to the pool. */
export function followRetirement(
  progress: Progress,
  { agentId, heirId }: EventOf<'assignee-retired'>,
  world: Surroundings,
): Step {
  if (progress.assignedTo !== agentId || progress.status === 'completed') return only(progress);
  const changes: Partial<Progress> = { assignedTo: heirId, starts: heirId ? progress.starts : 'when-taken' };
  if (isFinished(progress.status)) return only({ ...progress, ...changes });
  const told: Effect[] = heirId ? [{ type: 'tell-agent', agentId: heirId, action: 'reassigned' }] : [];
  if (progress.work !== 'open' || progress.isAttached) return after(told, only({ ...progress, ...changes }));
  return after(told, startOver(progress, { ...changes, status: 'available' }, world));
}
