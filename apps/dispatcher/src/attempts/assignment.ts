import { isFinished } from '@muster/contracts';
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

export function assign(progress: Progress, event: EventOf<'assign'>, world: Surroundings): Step {
  const { assignee, start, round = 0 } = event;
  const { assignedTo, starts, status, claim } = progress;
  const told = notices(assignedTo, assignee);
  if (start === 'unchanged')
    return assignee === assignedTo
      ? only(progress)
      : after(told, only({ ...progress, assignedTo: assignee }));

  if (assignee === null && isFinished(status))
    return assignedTo
      ? after(told, only({ ...progress, assignedTo: null, starts: 'when-taken' }))
      : only(progress);
  const startsNow = assignee !== null && start === 'now';
  const isAsAsked = assignee === null || startsNow === (starts !== 'when-taken');
  if (assignee === assignedTo && isAsAsked && !claim && !isFinished(status)) return only(progress);

  // Unassigning leaves the status as it is. A task that is kept for later is open.
  const isOpened = (assignee !== null && !startsNow) || status === 'claimed';
  const changes: Partial<Progress> = {
    assignedTo: assignee,
    starts: startsNow ? 'as-assigned' : 'when-taken',
    round,
    ...(isOpened && { status: 'available' }),
  };
  return after(told, startOver(progress, changes, world));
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
