import { z } from 'zod';
import { LIMITS } from '../limits';
import { oneOrMany, originSchema, pathSchema, slugSchema, textSchema, uuidSchema } from './common';
import { type TaskStatus, taskSchema } from './plan';
import { planTaskSchema, projectFileSchema, taskKeySchema } from './plan-file';
import { objectIdSchema } from './repository';

export const TASK_LIMITS = {
  perCall: 50,
  dependencies: 200,
  relevantFiles: 200,
  description: 10_000,
  additionalContext: 32_000,
  /** How much of a task's prompt or command is shown with it. */
  workShown: 4000,
  /** Tasks that agents have added: all of a plan's, or the unfinished ones of a pool. */
  addedByAgents: 500,
} as const;

export const DEFAULT_CLAIM_SECONDS = 15 * 60;

/** Where the work of a project's pool lands in its repository. */
export function poolBranchOf(projectId: string): string {
  return `muster/pool-${projectId.replaceAll('.', '-')}`;
}

const STATUS_SPELLINGS: Record<string, TaskStatus> = {
  blocked: 'blocked',
  available: 'available',
  open: 'available',
  pending: 'available',
  claimed: 'claimed',
  'in-progress': 'in-progress',
  completed: 'completed',
  closed: 'completed',
  done: 'completed',
  failed: 'failed',
  cancelled: 'cancelled',
  canceled: 'cancelled',
};
const STATUS_RULE =
  'Use blocked, available (or open), claimed, in-progress (or in_progress), completed (or closed), failed or cancelled.';

/** A status as Muster or Beads spells it. Gives Muster's. */
export const taskStatusSchema = z
  .string()
  .describe(STATUS_RULE)
  .transform((text, context) => {
    const spelling = text.trim().toLowerCase().replace(/[_ ]/, '-');
    if (Object.hasOwn(STATUS_SPELLINGS, spelling)) return STATUS_SPELLINGS[spelling] as TaskStatus;
    context.addIssue({ code: 'custom', message: STATUS_RULE });
    return z.NEVER;
  });

export const taskReferencesSchema = oneOrMany(taskKeySchema, TASK_LIMITS.dependencies);
export const relevantFilesSchema = z.array(pathSchema).max(TASK_LIMITS.relevantFiles);

/** A task that is added to a project's pool, or to a plan that runs. */
export const newTaskSchema = planTaskSchema.omit({ id: true, parent: true, done: true }).extend({
  key: taskKeySchema
    .refine((key) => !key.startsWith('muster:'), 'Keys that begin with "muster:" are reserved.')
    .optional()
    .describe('A name that is unique in its plan or pool. Default: the start of its id.'),
  title: textSchema(LIMITS.title),
  description: z.string().max(TASK_LIMITS.description).optional(),
  createdBy: textSchema(LIMITS.key).optional().describe('Default: "human", or the agent that adds it.'),
  assignedTo: slugSchema.nullish().describe('The agent that starts on it. "agent" means the same.'),
  dependsOn: taskReferencesSchema.optional().describe('Ids or keys of tasks of the same plan or pool.'),
  context: z
    .strictObject({
      relevantFiles: relevantFilesSchema.optional(),
      additionalContext: z.string().max(TASK_LIMITS.additionalContext).optional(),
    })
    .optional(),
});
export type NewTask = z.output<typeof newTaskSchema>;

/** Where added tasks go. With neither a plan nor a parent, to the pool. */
export const taskPlacementSchema = z.object({
  planId: uuidSchema.optional().describe('A plan that has not ended. Its final checks wait for the task.'),
  parentTaskId: uuidSchema.nullish().describe('It finishes after this task, which joins its plan or pool.'),
  origin: originSchema.optional().describe('Without a repository, the machine and folder to work in.'),
  setup: projectFileSchema.shape.setup.describe(
    "In the pool: commands that prepare its worktree. Default: its parent's.",
  ),
  copy: projectFileSchema.shape.copy.describe(
    "In the pool: untracked files to copy into it. Default: its parent's.",
  ),
});

export const taskDetailSchema = taskSchema.extend({
  description: z.string(),
  command: z.string().nullable().describe('Its start, if it is long.'),
  prompt: z.string().nullable().describe('Its start, if it is long.'),
  verify: z.array(z.string()),
  acceptance: z.array(z.string()),
  agreed: z.string().nullable().describe('What its discussion decided.'),
  branch: z.string().nullable().describe('Where its work lands.'),
  context: z.object({
    projectId: slugSchema,
    projectKnowledge: z.string(),
    relevantFiles: z.array(z.string()),
    additionalContext: z.string().optional(),
  }),
});
export type TaskDetail = z.infer<typeof taskDetailSchema>;

/** Where a person finds the work of a task that they have attached to. */
export const workplaceSchema = z.object({
  /** Where the work was done, or else would have been. */
  place: z.object({ hostname: z.string(), directory: z.string() }).nullable(),
  repository: z
    .object({
      url: z.string(),
      branch: z.string(),
      base: z.string().optional(),
      setup: z.array(z.string()),
      refPrefix: z.string(),
      commitMessage: z.string(),
      commit: objectIdSchema.optional().describe('Holds the work so far.'),
      hasConflict: z.boolean().describe('That work did not fit with what has been merged since.'),
    })
    .nullable(),
  executorSessionId: z.string().nullable(),
});
export type Workplace = z.infer<typeof workplaceSchema>;
