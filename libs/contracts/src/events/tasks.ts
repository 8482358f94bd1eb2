import { z } from 'zod';
import { approvalSchema, taskGateSchema } from '../models/approval';
import { slugSchema, timestampSchema, uuidSchema } from '../models/common';
import { planSummarySchema, taskSchema } from '../models/plan';
import { event } from './declare';

const timer = z.object({ timerId: uuidSchema, planId: uuidSchema, taskId: uuidSchema });
const agent = z.object({ projectId: slugSchema, agentId: slugSchema });

/** What the dispatcher says, and what it needs to hear besides the events of runs. */
export const taskEvents = {
  'plan.created': event(planSummarySchema, 'history'),
  'plan.updated': event(planSummarySchema, 'history', 'coordinator', 'scheduler'),
  'task.updated': event(taskSchema, 'history'),
  /** One for each agent that must be told: with a reassignment, the former assignee gets `unassigned`. */
  'task.assigned': event(
    agent.extend({
      taskId: uuidSchema,
      title: z.string(),
      action: z.enum(['assigned', 'reassigned', 'unassigned']),
    }),
    'coordinator',
  ),

  /** An ephemeral agent has done a job and has no run. The answer is `agent.released`, unless it has a task. */
  'agent.idle': event(agent, 'dispatcher'),
  /** The agent's last task has ended. An ephemeral one is then removed. */
  'agent.released': event(agent, 'coordinator'),
  /** Its unfinished tasks go to the heir, or with none back to the pool. */
  'agent.retired': event(
    agent.extend({ heirId: slugSchema.nullable() }),
    'history',
    'dispatcher',
    'scheduler',
  ),

  'approval.wanted': event(taskGateSchema, 'coordinator'),
  'approvals.withdrawn': event(z.object({ approvalIds: z.array(uuidSchema) }), 'coordinator'),
  /** Approved or denied. */
  'approval.answered': event(approvalSchema, 'history', 'dispatcher'),

  'timer.wanted': event(timer.extend({ dueAt: timestampSchema }), 'scheduler'),
  'timer.fired': event(timer, 'dispatcher'),
};
