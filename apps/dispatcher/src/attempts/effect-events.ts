import type { NewEvent } from '@muster/platform';
import { isPool, type PlanRecord } from '../plans/plan-record';
import { settingsOf, type TaskRecord, toTask } from '../tasks/task-record';
import type { Effect } from './progress';
import type { DependencyResult } from './prompts';
import { gateRequestFor, runRequestFor, workspaceKey } from './run-request';

export function taskUpdated(task: TaskRecord): NewEvent {
  const data = toTask(task);
  return { type: 'task.updated', projectId: data.projectId, planId: data.planId ?? undefined, data };
}

/** What other services are told of one change to a task. */
export function eventsFor(
  effects: Effect[],
  plan: PlanRecord,
  task: TaskRecord,
  dependencies: DependencyResult[],
): NewEvent[] {
  const { projectId } = plan;
  const scope = { projectId, planId: isPool(plan) ? undefined : plan.id };
  const eventsOf = (effect: Effect): NewEvent[] => {
    switch (effect.type) {
      case 'start-run':
        return [{ type: 'run.wanted', ...scope, data: runRequestFor(effect, plan, task, dependencies) }];
      case 'set-timer': {
        const dueAt = new Date(Date.now() + effect.seconds * 1000).toISOString();
        const data = { timerId: effect.timerId, planId: plan.id, taskId: task.id, dueAt };
        return [{ type: 'timer.wanted', ...scope, data }];
      }
      case 'release-workspace': {
        const data = { key: workspaceKey(task.id, effect.attempt) };
        return settingsOf(plan, task).repository ? [{ type: 'workspace.released', ...scope, data }] : [];
      }
      case 'ask-approval':
        return [{ type: 'approval.wanted', ...scope, data: gateRequestFor(effect, plan, task) }];
      case 'withdraw-approval':
        return [{ type: 'approvals.withdrawn', ...scope, data: { approvalIds: [effect.approvalId] } }];
      case 'tell-agent': {
        const { agentId, action } = effect;
        const data = { projectId, agentId, action, taskId: task.id, title: task.outline.title };
        return [{ type: 'task.assigned', ...scope, data }];
      }
      // The cascade withdraws all its runs in one event, and adds repairs itself.
      case 'withdraw-run':
      case 'add-repair':
        return [];
    }
  };
  return [...effects.flatMap(eventsOf), taskUpdated(task)];
}
