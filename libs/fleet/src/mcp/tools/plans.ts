import type { MusterClient } from '@muster/client';
import {
  allItems,
  HUMAN,
  isFinished,
  LIMITS,
  MusterError,
  PLAN_STATUSES,
  type PlanSummary,
  slugSchema,
} from '@muster/contracts';
import { readPlan } from '@muster/plans';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { openProject, theOne } from '../fleet-view';
import { planLine, planLineSchema, planView, planViewSchema } from '../plan-view';
import { fleetTool, idArgument, waitArgument } from '../tool';
import { APPROVALS_LISTED, approvalView, approvalViewSchema } from './approvals';

const PLANS_LISTED = 20;
const LONGEST_PAUSE_MS = 1000;

function findPlan(client: MusterClient, idPrefix: string): Promise<PlanSummary> {
  return theOne('plan', idPrefix, client.searchPlans({ idPrefix, limit: 2 }));
}

export const submitPlan = fleetTool({
  name: 'submit_plan',
  title: 'Submit a plan',
  description: `Start a plan: a graph of tasks, which run side by side as their dependencies allow. It returns at once: go on with follow_plan.
Example: {"name": "Fix login", "tasks": [{"id": "fix", "prompt": "Fix the login bug", "verify": ["npm test"]}, {"id": "build", "command": "npm run build", "dependsOn": ["fix"]}]}
A task has a prompt, for a coding agent or the "agent" that it names, or else a shell command. With "repo" (a URL or an absolute path), each task gets a worktree and is merged into a new branch. The resource muster://plan-schema has every field.`,
  effect: 'destroys',
  input: z.strictObject({
    plan: z
      .union([z.record(z.string(), z.unknown()), z.string()])
      .describe(
        "The plan, or a plan file's text: YAML, JSON, a Markdown checklist, spec-kit, beads or Task Master.",
      ),
    project: slugSchema.optional().describe('Created if missing. Default: the default one.'),
  }),
  output: z.object({ plan: planViewSchema, warnings: z.array(z.string()) }),
  async call({ plan: given, project }, { host }) {
    const client = await host.stack();
    const projectId = await openProject(client, project);
    const agents = await allItems((cursor) =>
      client.listAgents({ projectId, visibility: 'all', cursor, limit: LIMITS.pageSize }),
    );
    const text = typeof given === 'string' ? given : JSON.stringify(given, null, 1);
    const read = readPlan(Buffer.from(text), { fileName: 'plan', knownAgents: agents.map(({ id }) => id) });
    if (!read.ok) throw MusterError.fromFaults(read.faults);
    const plan = await client.createPlan({ projectId, plan: { ...read.plan, origin: host.origin } });
    return { plan: planView(plan), warnings: read.warnings.slice(0, 20) };
  },
});

export const followPlan = fleetTool({
  name: 'follow_plan',
  title: 'Follow a plan',
  description:
    'Wait until a plan ends, is paused or needs an approval, then give the state of its tasks. If its status is still "running" and no approval is listed, call it again.',
  effect: 'reads',
  input: z.strictObject({ plan_id: idArgument, wait_seconds: waitArgument }),
  output: z.object({ plan: planViewSchema, approvals: z.array(approvalViewSchema) }),
  async call({ plan_id, wait_seconds }, { host, signal, progress }) {
    const client = await host.stack();
    const deadline = Date.now() + wait_seconds * 1000;
    for (let pause = 50; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
      const { id: planId, projectId, status, completedCount, taskCount } = await findPlan(client, plan_id);
      progress(`${completedCount} of ${taskCount} tasks are completed.`, completedCount, taskCount);
      const { items } = await client.listApprovals({
        projectId,
        planId,
        approver: HUMAN,
        limit: APPROVALS_LISTED,
      });
      if (isFinished(status) || status === 'paused' || items.length > 0 || Date.now() >= deadline)
        return {
          plan: planView(await client.getPlan({ projectId, planId })),
          approvals: items.map(approvalView),
        };
      await sleep(Math.min(pause, Math.max(0, deadline - Date.now())), undefined, { signal });
    }
  },
});

export const listPlans = fleetTool({
  name: 'list_plans',
  title: 'List plans',
  description: `List the latest ${PLANS_LISTED} plans with their progress, newest first.`,
  effect: 'reads',
  input: z.strictObject({ status: z.enum(PLAN_STATUSES).optional(), project: slugSchema.optional() }),
  output: z.object({ plans: z.array(planLineSchema), has_more: z.boolean() }),
  async call({ status, project: projectId }, { host }) {
    const { items, nextCursor } = await (
      await host.stack()
    ).searchPlans({ status, projectId, limit: PLANS_LISTED });
    return { plans: items.map(planLine), has_more: nextCursor !== null };
  },
});

export const controlPlan = fleetTool({
  name: 'control_plan',
  title: 'Pause, resume, retry or cancel a plan',
  description:
    'Steer a plan. "pause" lets work under way finish and starts no more, "resume" goes on, "retry" runs its failed and cancelled tasks again, and "cancel" kills its work.',
  effect: 'destroys',
  input: z.strictObject({ plan_id: idArgument, action: z.enum(['pause', 'resume', 'retry', 'cancel']) }),
  output: z.object({ plan: planViewSchema }),
  async call({ plan_id, action }, { host }) {
    const client = await host.stack();
    const { id: planId, projectId } = await findPlan(client, plan_id);
    return { plan: planView(await client[`${action}Plan`]({ projectId, planId })) };
  },
});
