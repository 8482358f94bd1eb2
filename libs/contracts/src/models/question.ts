import { z } from 'zod';
import { slugSchema, textSchema } from './common';
import { objectIdSchema } from './repository';

/** The judgements that Muster leaves to a built-in agent. */
export const JUDGES = ['planner', 'selector', 'evaluator', 'triage'] as const;
export type Judge = (typeof JUDGES)[number];

/** A project replaces a judge by defining an agent with this id. */
export function judgeIdOf(judge: Judge): string {
  return `muster-${judge}`;
}

/** As a task's agent, it leaves the choice to the selector. */
export const AUTO_AGENT = 'auto';

/** How often an agent is told that its answer is invalid before its run fails. */
export const MAX_CORRECTIONS = 2;

/** Makes a prompt a question. Its agent may only read, and its last message must be JSON that fits `schema`. */
export const questionSchema = z.object({
  /** JSON Schema. */
  schema: z.record(z.string(), z.unknown()),
  /** Who answers, in place of an agent of the project. With no model at hand, the run fails at once with `no_judge`. */
  judge: z.enum(JUDGES).optional(),
  /** The agent whose executor and model the judge borrows. Null for the runner's own coding agent. */
  like: slugSchema.nullish(),
  /** The coordinator adds the agents that could take such a task. For the selector, its rules answer where they can. */
  staffing: z
    .object({
      scope: z.string().optional(),
      capabilities: z.array(z.string()).optional(),
      /** Agents that have failed at it. */
      passedOver: z.array(slugSchema),
      rulesOnly: z.boolean().optional(),
    })
    .optional(),
  /** The runner adds the change between these commits to the prompt. */
  diff: z.object({ from: objectIdSchema, to: objectIdSchema }).optional(),
});
export type Question = z.infer<typeof questionSchema>;

/** Only what JSON Schema can say of `answer` is checked by the runner, so parse the answer again before using it. */
export function questionFor(answer: z.ZodType, rest: Omit<Question, 'schema'> = {}): Question {
  const { $schema: _, ...schema } = z.toJSONSchema(answer, { io: 'input' });
  return { schema, ...rest };
}

export type Staffing = NonNullable<Question['staffing']>;

const reason = z.string().min(1).max(2000).describe('Why, in a sentence or two.');

/** What the selector's run ends with. With no agent, none was left to choose. */
export const selectionSchema = z.object({
  agent: slugSchema.nullable(),
  reason,
  isByRule: z.boolean().optional(),
});

export function selectionAmong(agentIds: string[]): z.ZodType {
  return z.strictObject({ reason, agent: z.enum(agentIds) });
}

export const reviewSchema = z.object({
  reason,
  verdict: z.enum(['accept', 'reject']),
  changes: z.array(textSchema(1000)).max(20).optional().describe('To reject: what the author must change.'),
});

export const TRIAGE_ACTIONS = ['retry', 'resume', 'reassign', 'escalate'] as const;
export type TriageAction = (typeof TRIAGE_ACTIONS)[number];

export function triageAmong(
  actions: readonly TriageAction[],
): z.ZodType<{ reason: string; action: TriageAction; advice?: string }> {
  const advice = z
    .string()
    .max(4000)
    .optional()
    .describe('For the agent that goes on: what to do differently.');
  return z.object({ reason, action: z.enum(actions), advice });
}
