import type { NewEvent } from '@muster/platform';
import { isPool, type PlanRecord } from '../plans/plan-record';
import { settingsOf, type TaskRecord, toTask } from '../tasks/task-record';
import type { DependencyResult } from './ancestors';
import { gateRequestFor } from './gate-request';
import { type Effect, isJudged } from './progress';
import { discussionOrderFor, questionRequestFor } from './question-request';
import { runRequestFor, workspaceKey } from './run-request';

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
  const scope = { projectId, planId: isPool(plan) ? undefined : plan.id, trace: task.spec.trace };
  const eventsOf = (effect: Effect): NewEvent[] => {
    switch (effect.type) {
      case 'start-run': {
        const { runId, stage } = effect;
        const data = isJudged(stage)
          ? questionRequestFor(runId, stage, plan, task)
          : runRequestFor(effect, stage, plan, task, dependencies);
        return [{ type: 'run.wanted', ...scope, data }];
      }
      case 'start-discussion':
        return [
          {
            type: 'discussion.wanted',
            ...scope,
            data: discussionOrderFor(effect.discussionId, plan, task, dependencies),
          },
        ];
      case 'withdraw-discussion':
        return [{ type: 'discussion.withdrawn', ...scope, data: { id: effect.discussionId } }];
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
