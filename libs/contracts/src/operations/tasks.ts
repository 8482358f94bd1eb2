import { z } from 'zod';
import { LIMITS } from '../limits';
import {
  durationSchema,
  idPrefixSchema,
  pageOf,
  pageQuery,
  slugSchema,
  textSchema,
  uuidSchema,
} from '../models/common';
import { TASK_STATUSES, taskSchema } from '../models/plan';
import { taskKeySchema } from '../models/plan-file';
import { runResultSchema } from '../models/run';
import {
  newTaskSchema,
  TASK_LIMITS,
  taskDetailSchema,
  taskPlacementSchema,
  taskReferencesSchema,
  taskStatusSchema,
  workplaceSchema,
} from '../models/task-pool';
import { declareOperations } from './operation';

const projectId = slugSchema;
const address = { projectId, taskId: uuidSchema };
const TASK = '/api/projects/:projectId/tasks/:taskId';

const taskFilter = {
  planId: uuidSchema.optional(),
  status: taskStatusSchema.optional(),
  assignee: slugSchema.optional(),
  parentTaskId: uuidSchema.optional(),
  key: taskKeySchema.optional(),
  available: z
    .union([z.boolean(), z.stringbool()])
    .optional()
    .describe('Only tasks that can be claimed, the most pressing first.'),
  ...pageQuery,
};
const taskCardSchema = taskSchema.pick({
  id: true,
  planId: true,
  key: true,
  title: true,
  status: true,
  priority: true,
  urgency: true,
  assignee: true,
  isAvailable: true,
  claimedBy: true,
  attempts: true,
  stage: true,
  waitingFor: true,
  error: true,
  version: true,
});
const flag = z.union([z.boolean(), z.stringbool()]).optional();
const taskAction = {
  service: 'gateway',
  method: 'POST',
  role: 'operator',
  input: z.strictObject(address),
  output: taskDetailSchema,
} as const;
const claimId = uuidSchema.optional().describe('From the claim. Needed while the task is claimed.');
const reportSchema = runResultSchema.pick({ filesCreated: true, filesModified: true, filesDeleted: true });

export const taskOperations = declareOperations({
  createTask: {
    ...taskAction,
    summary: 'Add a task. With a command, a prompt or an assignee it runs; otherwise it waits to be claimed.',
    path: '/api/projects/:projectId/tasks',
    creates: true,
    input: z.strictObject({
      projectId,
      ...newTaskSchema.shape,
      ...taskPlacementSchema.shape,
      // A task can be sent as it is read.
      assignee: newTaskSchema.shape.assignedTo.describe('The same as assignedTo.'),
      status: taskStatusSchema.pipe(z.literal('available', 'A task begins as available.')).optional(),
      context: newTaskSchema.shape.context
        .unwrap()
        .extend({ projectId: z.string().optional(), projectKnowledge: z.string().optional() })
        .optional()
        .describe("Its projectId and projectKnowledge are always the project's own."),
    }),
  },
  listTasks: {
    summary: "List a project's tasks, oldest first.",
    service: 'gateway',
    method: 'GET',
    path: '/api/projects/:projectId/tasks',
    role: 'viewer',
    input: z.strictObject({ projectId, ...taskFilter }),
    output: pageOf(taskDetailSchema),
  },
  searchTasks: {
    summary: 'Find tasks in all projects by their key or the start of their id, newest first.',
    service: 'dispatcher',
    method: 'GET',
    path: '/api/tasks',
    narrowedBy: 'projectId',
    role: 'viewer',
    input: z.strictObject({
      projectId: projectId.optional(),
      planId: uuidSchema.optional(),
      key: taskKeySchema.optional(),
      idPrefix: idPrefixSchema.optional(),
      status: z.literal('failed').optional().describe("A project's own list takes any status."),
      ...pageQuery,
    }),
    output: pageOf(taskSchema),
  },
  getBoard: {
    summary:
      "Count a project's tasks by status, with the first of each: last finished, most pressing, newest.",
    service: 'dispatcher',
    method: 'GET',
    path: '/api/projects/:projectId/board',
    role: 'viewer',
    input: z.strictObject({
      projectId,
      q: textSchema(LIMITS.title).optional().describe('Words that must all be in its title or key.'),
      status: taskFilter.status,
      assignee: taskFilter.assignee,
      unassigned: flag.describe('Only tasks with no assignee.'),
      planId: taskFilter.planId,
      pool: flag.describe('Only tasks outside any plan.'),
      offset: z.coerce.number<number>().int().min(0).max(1e9).default(0).describe('In each status.'),
      limit: z.coerce.number<number>().int().min(1).max(100).default(30).describe('For each status.'),
    }),
    output: z.object({
      columns: z.array(
        z.object({ status: z.enum(TASK_STATUSES), count: z.number(), tasks: z.array(taskCardSchema) }),
      ),
    }),
  },
  getTask: { ...taskAction, summary: 'Read a task.', method: 'GET', path: TASK, role: 'viewer' },
  assignTask: {
    ...taskAction,
    summary: 'Assign a task to an agent, which starts on it, or unassign it. The old attempt is stopped.',
    method: 'PATCH',
    path: TASK,
    input: z.strictObject({
      ...address,
      assignee: slugSchema.nullable(),
      status: taskStatusSchema.optional(),
    }),
  },
  claimTask: {
    ...taskAction,
    summary: 'Take an available task, or renew a claim on it. Of many claims at once, one wins.',
    path: `${TASK}/claim`,
    input: z.strictObject({
      ...address,
      claimant: textSchema(LIMITS.key).optional().describe("Default: the name of the caller's token."),
      claimId: uuidSchema.optional().describe('To renew a claim.'),
      expiresIn: durationSchema.optional().describe('Default: 15 minutes.'),
    }),
    output: taskDetailSchema.extend({ claimId: uuidSchema }),
  },
  completeTask: {
    ...taskAction,
    summary: 'Say that the work on a task is done. One with checks is completed only once they pass.',
    path: `${TASK}/complete`,
    input: z.strictObject({
      ...address,
      claimId,
      summary: z.string().max(LIMITS.summary).default(''),
      ...reportSchema.shape,
    }),
  },
  failTask: {
    ...taskAction,
    summary: 'Give a task up as failed.',
    path: `${TASK}/fail`,
    input: z.strictObject({ ...address, claimId, error: textSchema(LIMITS.summary) }),
  },
  cancelTask: { ...taskAction, summary: 'Stop a task and cancel it.', path: `${TASK}/cancel` },
  retryTask: {
    ...taskAction,
    summary: 'Start a failed, cancelled or attached task again.',
    path: `${TASK}/retry`,
  },
  addTaskDependency: {
    ...taskAction,
    summary: 'Make a task wait for others of its plan or pool. A cycle is refused.',
    path: `${TASK}/dependencies`,
    input: z.strictObject({ ...address, dependsOn: taskReferencesSchema }),
  },
  requestChanges: {
    ...taskAction,
    summary:
      "Send a task's work back to its agent. For a completed task, it gives a new task that follows it.",
    path: `${TASK}/changes`,
    input: z.strictObject({ ...address, comment: textSchema(LIMITS.summary) }),
  },
  attachTask: {
    ...taskAction,
    summary:
      'Pause a task for a person to work on. Ask again until its run has stopped and `workplace` is set.',
    service: 'dispatcher',
    path: `${TASK}/attach`,
    output: z.object({ task: taskSchema, workplace: workplaceSchema.nullable() }),
  },
  handBackTask: {
    ...taskAction,
    summary: "Give an attached task's work to its checks and its merge.",
    path: `${TASK}/hand-back`,
    input: z.strictObject({
      ...address,
      ...reportSchema.shape,
      ...runResultSchema.pick({ commit: true, baseCommit: true }).shape,
    }),
  },
});

/** The run on whose behalf a tool asks. A person has none. */
const askingRunSchema = z.object({
  runId: uuidSchema,
  taskId: uuidSchema.nullable(),
  payerPlanId: uuidSchema.nullable(),
  name: z.string(),
  round: z.number(),
});
export type AskingRun = z.infer<typeof askingRunSchema>;

const taskChangeSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('assign'),
    assignee: slugSchema.nullable(),
    status: z.enum(TASK_STATUSES).optional(),
    /** What the asker saw, and why it needed no permission: the task was free, or its own. */
    onlyIf: z.enum(['free', 'own']).optional(),
  }),
  z.object({
    type: z.literal('claim'),
    claimId: uuidSchema,
    claimant: z.string(),
    seconds: z.number(),
    renews: z.boolean(),
  }),
  z.object({ type: z.literal('complete'), claimId, result: runResultSchema }),
  z.object({ type: z.literal('fail'), claimId, error: z.string() }),
  z.object({ type: z.literal('depend'), dependsOn: z.array(z.string()) }),
  z.object({ type: z.literal('hand-back'), work: runResultSchema.omit({ summary: true }) }),
  z.object({ type: z.literal('request-changes'), comment: z.string() }),
  z.object({ type: z.literal('cancel') }),
  z.object({ type: z.literal('retry') }),
]);

/** The tasks that these give lack the project's knowledge, which the gateway fills in. */
export const internalTaskOperations = declareOperations({
  storeTasks: {
    summary: 'Add tasks that the gateway has checked: all of them, or none.',
    service: 'dispatcher',
    input: taskPlacementSchema.extend({
      projectId,
      tasks: z.array(newTaskSchema).min(1).max(TASK_LIMITS.perCall),
      repository: z.object({ url: z.string(), base: z.string().optional() }).optional(),
      by: askingRunSchema.optional(),
    }),
    output: z.object({ tasks: z.array(taskDetailSchema) }),
    timeoutMs: 30_000,
  },
  changeTask: {
    summary: 'Change a task, or say why it cannot be.',
    service: 'dispatcher',
    input: z.object({ ...address, change: taskChangeSchema, by: askingRunSchema.optional() }),
    output: taskDetailSchema,
  },
  readTask: {
    summary: 'Read a task by its id, or by its key in this plan or else in the pool.',
    service: 'dispatcher',
    input: z.object({ projectId, reference: z.string(), planId: uuidSchema.optional() }),
    output: taskDetailSchema,
  },
  readBlockers: {
    summary: 'Read the first tasks that one waits for, that are not completed.',
    service: 'dispatcher',
    input: z.object({ taskId: uuidSchema }),
    output: z.object({ tasks: z.array(taskSchema) }),
  },
  readTasks: {
    summary: "Read a page of a project's tasks.",
    service: 'dispatcher',
    input: z.object({ projectId, ...taskFilter }),
    output: pageOf(taskDetailSchema),
  },
});
