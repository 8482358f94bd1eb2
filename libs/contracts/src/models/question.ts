import { z } from 'zod';
import { slugSchema } from './common';
import { objectIdSchema } from './repository';

/** The judgements that Muster leaves to a built-in agent. */
export const JUDGES = ['planner', 'selector', 'evaluator', 'triage'] as const;
export type Judge = (typeof JUDGES)[number];

/** A project replaces a judge by defining an agent with this id. */
export function judgeIdOf(judge: Judge): string {
  return `muster-${judge}`;
}

/** How often an agent is told that its answer is invalid before its run fails. */
export const MAX_CORRECTIONS = 2;

/** Makes a prompt a question. Its agent may only read, and its last message must be JSON that fits `schema`. */
export const questionSchema = z.object({
  /** JSON Schema. */
  schema: z.record(z.string(), z.unknown()),
  /** Who answers, unless the work names an agent. With no model at hand, the run fails at once with `no_judge`. */
  judge: z.enum(JUDGES).optional(),
  /** The agent whose executor and model the judge borrows. Null for the runner's own coding agent. */
  like: slugSchema.nullish(),
  /** The runner adds the change between these commits to the prompt. */
  diff: z.object({ from: objectIdSchema, to: objectIdSchema }).optional(),
});
export type Question = z.infer<typeof questionSchema>;

/** Only what JSON Schema can say of `answer` is checked by the runner, so parse the answer again before using it. */
export function questionFor(answer: z.ZodType, rest: Omit<Question, 'schema'> = {}): Question {
  const { $schema: _, ...schema } = z.toJSONSchema(answer, { io: 'input' });
  return { schema, ...rest };
}
