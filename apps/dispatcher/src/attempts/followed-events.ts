import { headOf, LIMITS, type MusterEvent } from '@muster/contracts';
import { poolIdOf } from '../plans/plan-record';
import type { TaskAddress } from '../tasks/tasks.repository';
import type { TaskEvent } from './progress';

export const FOLLOWED_EVENTS = [
  'run.started',
  'run.waiting',
  'run.requeued',
  'run.finished',
  'timer.fired',
  'approval.answered',
  'discussion.updated',
] as const;
export type FollowedEvent = MusterEvent<(typeof FOLLOWED_EVENTS)[number]>;

export type AddressedEvent = TaskAddress & { event: TaskEvent };

function fromRun(followed: Extract<FollowedEvent, { type: `run.${string}` }>): TaskEvent {
  const { type, data } = followed;
  const { runId, version } = data;
  const moved = { type: 'run-moved', runId, version, isRunning: true } as const;
  switch (type) {
    case 'run.started':
      return { ...moved, waitingFor: null, runnerId: data.runnerId };
    case 'run.waiting':
      return { ...moved, waitingFor: data.waitingFor };
    case 'run.requeued':
      return { ...moved, isRunning: false, waitingFor: 'Its runner is gone; it waits for another.' };
    case 'run.finished': {
      const workedAt = { demands: data.demands, place: data.place };
      return { type: 'run-finished', runId, outcome: data.outcome, workedAt };
    }
  }
}

/** What an event means to the task that it names, if it names one. */
export function addressed(followed: FollowedEvent): AddressedEvent[] {
  switch (followed.type) {
    case 'timer.fired': {
      const { planId, taskId, timerId } = followed.data;
      return [{ planId, taskId, event: { type: 'timer-fired', timerId } }];
    }
    case 'approval.answered': {
      const { id, projectId, planId, taskId, runId, status, resolvedBy, reason } = followed.data;
      if (!taskId || runId) return [];
      const denied = headOf(
        `Denied by ${resolvedBy ?? 'a person'}${reason ? `: ${reason}` : '.'}`,
        LIMITS.summary,
      );
      const denial = status === 'approved' ? null : denied;
      const event: TaskEvent = {
        type: 'approval-answered',
        approvalId: id,
        denial,
        note: reason ?? undefined,
      };
      return [{ planId: planId ?? poolIdOf(projectId), taskId, event }];
    }
    case 'discussion.updated': {
      const { id: discussionId, projectId, labels, version, status, waitingFor, decision } = followed.data;
      if (!labels) return [];
      const end = status === 'cancelled' ? status : (decision ?? undefined);
      const event: TaskEvent = { type: 'discussion-moved', discussionId, version, waitingFor, end };
      return [{ planId: labels.planId ?? poolIdOf(projectId), taskId: labels.taskId, event }];
    }
    default: {
      const { labels } = followed.data;
      if (!labels) return [];
      const planId = labels.planId ?? poolIdOf(followed.projectId as string);
      return [{ planId, taskId: labels.taskId, event: fromRun(followed) }];
    }
  }
}
