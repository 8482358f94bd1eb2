import {
  groupBy,
  headOf,
  type Plan,
  PLAN_STATUSES,
  type PlanSummary,
  tailOf,
  type Task,
  TASK_STATUSES,
  type TaskStatus,
} from '@muster/contracts';
import { z } from 'zod';

const TASKS_SHOWN = 50;
const TEXT_SHOWN = 400;
/** Of a large plan, these are shown first. */
const BY_INTEREST: TaskStatus[] = [
  'failed',
  'in-progress',
  'claimed',
  'available',
  'blocked',
  'cancelled',
  'completed',
];

export const planLineSchema = z.object({
  plan_id: z.string(),
  project: z.string(),
  name: z.string(),
  status: z.enum(PLAN_STATUSES),
  branch: z.string().nullable().describe('Where the work lands.'),
  task_count: z.int(),
  completed_count: z.int(),
});

const taskLineSchema = z.object({
  task_id: z.string(),
  key: z.string(),
  status: z.enum(TASK_STATUSES),
  agent: z.string().optional(),
  run_id: z.string().optional().describe('For get_run.'),
  waiting_for: z.string().optional(),
  summary: z.string().optional(),
  error: z.string().optional(),
});

export const planViewSchema = planLineSchema.extend({
  tasks: z
    .array(taskLineSchema)
    .describe(`${TASKS_SHOWN} at most: those that failed or are under way first.`),
  tasks_by_status: z.record(z.string(), z.int()),
});

export function planLine(plan: PlanSummary): z.infer<typeof planLineSchema> {
  const { id, projectId, name, status, branch, taskCount, completedCount } = plan;
  return {
    plan_id: id,
    project: projectId,
    name,
    status,
    branch,
    task_count: taskCount,
    completed_count: completedCount,
  };
}

function taskLine(task: Task): z.infer<typeof taskLineSchema> {
  return {
    task_id: task.id,
    key: task.key,
    status: task.status,
    agent: task.assignedTo ?? undefined,
    run_id: (task.status === 'completed' ? task.runId : task.stageRunId) ?? undefined,
    waiting_for: task.waitingFor ? headOf(task.waitingFor, TEXT_SHOWN) : undefined,
    summary: task.result?.summary ? tailOf(task.result.summary, TEXT_SHOWN) : undefined,
    error: task.error ? headOf(task.error, TEXT_SHOWN) : undefined,
  };
}

export function planView(plan: Plan): z.infer<typeof planViewSchema> {
  // Muster's own steps matter only where they hold the plan up.
  const steps = plan.steps.filter(({ status }) => status === 'failed' || status === 'in-progress');
  const byStatus = groupBy([...plan.tasks, ...steps], ({ status }) => status);
  return {
    ...planLine(plan),
    tasks: BY_INTEREST.flatMap((status) => byStatus.get(status) ?? [])
      .slice(0, TASKS_SHOWN)
      .map(taskLine),
    tasks_by_status: Object.fromEntries([...byStatus].map(([status, tasks]) => [status, tasks.length])),
  };
}
