import { z } from 'zod';
import { amountsSchema, budgetLimitsSchema } from './budget';
import { originSchema, slugSchema, textSchema, timestampSchema, uuidSchema } from './common';
import { type PlanFile, planFileSchema, projectFileSchema } from './plan-file';

export const PLANNER_TOOLS = ['draft_plan'] as const;

export const DRAFT_LIMITS = {
  description: 32_000,
  feedback: 8000,
  edited: 200_000,
  revisions: 20,
  tasks: 30,
} as const;

/** Not money: a money budget refuses a model whose price is unknown, and a subscription may report no cost. */
export const DEFAULT_DRAFT_BUDGET = { tokens: 10_000_000, time: 2 * 3600 } as const;

const commands = z.array(textSchema(2000)).max(10);

/** What the planner answers. With `agentIds`, a task may name only one of those. */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- The schema is its own type.
export function plannerAnswerSchema(agentIds?: string[]) {
  const id = z.string().regex(/^[a-z0-9][a-z0-9-]{0,39}$/);
  const agent = agentIds ? z.enum(agentIds) : slugSchema;
  const task = z.object({
    id: id.describe('Short and unique, such as "add-limiter".'),
    title: textSchema(200),
    prompt: textSchema(20_000).describe('All that its agent is told.'),
    dependsOn: z.array(id).max(DRAFT_LIMITS.tasks).optional(),
    agent: agent.optional(),
    discuss: z
      .array(agent)
      .max(10)
      .optional()
      .describe('Two or more agents that agree on its approach first.'),
    verify: commands.describe('Shell commands that must exit 0 once it is done.'),
    acceptance: z.array(textSchema(2000)).min(1).max(10).describe('What a reviewer checks in its diff.'),
  });
  return z.object({
    name: textSchema(100).describe('A few words for the whole change.'),
    notes: z.string().max(4000).optional().describe('For whoever accepts the plan: assumptions and risks.'),
    setup: commands.optional().describe('Commands that prepare a fresh checkout, such as "npm ci".'),
    verify: commands.optional().describe('Checks of the whole change, run at the end.'),
    tasks: z.array(task).min(1).max(DRAFT_LIMITS.tasks),
  });
}
export type PlannerAnswer = z.infer<ReturnType<typeof plannerAnswerSchema>>;

export const draftRequestSchema = z.strictObject({
  projectId: slugSchema,
  description: textSchema(DRAFT_LIMITS.description)
    .optional()
    .describe('The change. Required without "revises".'),
  repo: planFileSchema.shape.repo.describe("Default: the project's, if it has one."),
  base: planFileSchema.shape.base,
  budget: budgetLimitsSchema
    .optional()
    .describe('For the planning and the plan together. Unless given, tokens is 10,000,000 and time is 2h.'),
  agent: slugSchema.optional().describe('It gets every task, and lends the planner its model.'),
  settings: projectFileSchema.optional().describe('As in muster.yaml. Its agents are saved in the project.'),
  origin: originSchema.optional().describe('Without a repository, the folder that the planner reads.'),
  revises: uuidSchema.optional().describe('An earlier draft. What is not given here is taken from it.'),
  feedback: textSchema(DRAFT_LIMITS.feedback).optional().describe('With "revises": what to change.'),
  edited: textSchema(DRAFT_LIMITS.edited).optional().describe('With "revises": its plan, as edited since.'),
});
export type DraftRequest = z.output<typeof draftRequestSchema>;

export const planDraftSchema = z.object({
  id: uuidSchema,
  projectId: slugSchema,
  runId: uuidSchema.describe("The planner's run, which has the same id. Cancel it to stop the drafting."),
  status: z.enum(['drafting', 'ready', 'failed', 'cancelled']),
  description: z.string(),
  revises: uuidSchema.nullable(),
  draftedBy: z.enum(['planner', 'rules']).nullable().describe('Rules draft when no model is at hand.'),
  plan: (planFileSchema as z.ZodType<PlanFile>)
    .nullable()
    .describe('A plan file, to submit once it is accepted.'),
  notes: z.string().nullable().describe('For whoever accepts it.'),
  spent: amountsSchema.describe("On this draft. The plan's budget is what is left."),
  waitingFor: z.string().nullable(),
  isBudgetReached: z.boolean().describe('The planner waits for a budget to be raised.'),
  error: z.string().nullable(),
  createdAt: timestampSchema,
});
export type PlanDraft = z.infer<typeof planDraftSchema>;
