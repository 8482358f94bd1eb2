import { z } from 'zod';
import { slugSchema, timestampSchema, urgencySchema, uuidSchema } from './common';
import { submissionSchema } from './plan-file';
import { runResultSchema } from './run';

export const TASK_STATUSES = [
  'blocked',
  'available',
  'claimed',
  'in-progress',
  'completed',
  'failed',
  'cancelled',
] as const;
export type TaskStatus = (typeof TASK_STATUSES)[number];

export const PLAN_STATUSES = ['running', 'paused', 'completed', 'failed', 'cancelled'] as const;
export type PlanStatus = (typeof PLAN_STATUSES)[number];

export function isFinished(status: TaskStatus | PlanStatus): boolean {
  return status === 'completed' || status === 'failed' || status === 'cancelled';
}

/** Each is a run, except `approval`, in which the task waits for a person, and `discuss`, which is many. */
export const STAGES = [
  'approval',
  'discuss',
  'select',
  'branch',
  'execute',
  'verify',
  'review',
  'merge',
  'triage',
] as const;
export type Stage = (typeof STAGES)[number];

export const STAGE_DOINGS: Record<Stage, string> = {
  approval: 'It waits for a person.',
  discuss: 'Its agents are discussing how to do it.',
  select: 'An agent is being chosen for it.',
  branch: 'Its branch is being made.',
  execute: 'It is being worked on.',
  verify: 'Its checks are under way.',
  review: 'Its work is being reviewed.',
  merge: 'It is being merged.',
  triage: 'It has failed, and triage is deciding what to do.',
};

/** `branch` makes the plan's branch, `checkpoint` runs the plan's own checks, and `repair` mends a red one. */
export const TASK_KINDS = ['task', 'repair', 'checkpoint', 'branch'] as const;
export type TaskKind = (typeof TASK_KINDS)[number];

/** Something that changed a task's way. */
export const taskDecisionSchema = z.object({
  at: timestampSchema,
  kind: z.enum(['discussion', 'selection', 'failure', 'review', 'triage']),
  attempt: z.number().describe('The latest at the time; 0 before the first.'),
  outcome: z.string().describe('Such as the agent chosen, "accept", "reject", "retry" or "escalate".'),
  reason: z.string(),
  by: z.enum(['rules', 'model', 'discussion', 'person']),
  runId: uuidSchema.optional(),
});
export type TaskDecision = z.infer<typeof taskDecisionSchema>;

const DECIDERS = { rules: 'The rules', model: 'A judge', discussion: 'Its discussion', person: 'A person' };

/** Such as "A judge rejected the work". */
export function headlineOf({ kind, outcome, by }: TaskDecision): string {
  const remedies: Record<string, string> = {
    accept: 'accepted the work',
    reject: 'rejected the work',
    skip: 'let it pass unreviewed',
    retry: 'chose to try again',
    resume: 'chose to resume it',
    reassign: 'chose to reassign it',
    escalate: 'asked for a person',
    'send-back': 'sent it back',
    repair: 'added a repair',
    triage: 'sent it to triage',
    'give-up': 'gave up',
  };
  if (kind === 'failure') return `It failed, and the rules ${remedies[outcome]}`;
  if (kind === 'discussion')
    return `Its discussion ended${outcome === 'decided' ? '' : `, and ${outcome} took it up`}`;
  return `${DECIDERS[by]} ${kind === 'selection' ? `chose ${outcome}` : remedies[outcome]}`;
}

export const taskSchema = z.object({
  id: uuidSchema,
  projectId: slugSchema,
  planId: uuidSchema.nullable().describe("Null for a task of the project's pool."),
  key: z.string(),
  kind: z.enum(TASK_KINDS),
  title: z.string(),
  status: z.enum(TASK_STATUSES),
  dependsOn: z.array(z.string()).describe('Keys, as the plan states them.'),
  holdsBack: z
    .array(z.string())
    .optional()
    .describe('For a checkpoint: the keys that wait until it is green.'),
  parent: z.string().nullable().describe('The key of the task that waits for this one as its subtask.'),
  parentTaskId: uuidSchema.nullable(),
  priority: z.number(),
  urgency: urgencySchema,
  createdBy: z.string().describe('An agent, or "human".'),
  assignedTo: z.string().nullable(),
  assignee: z.string().nullable().describe('The same as assignedTo.'),
  agent: z.string().nullable().describe('The same as assignedTo.'),
  isAvailable: z.boolean().describe('Unblocked, unassigned and waiting to be claimed.'),
  claimedBy: z.string().nullable().describe('Who took it up: a claimant, its agent, or else its runner.'),
  claimedAt: timestampSchema.nullable(),
  claimExpiresAt: timestampSchema.nullable(),
  isAttached: z.boolean().describe('Paused while a person works on it.'),
  attempts: z.number(),
  stage: z.enum(STAGES).nullable(),
  waitingFor: z.string().nullable().describe('Why it is not moving, in words.'),
  runId: uuidSchema.nullable().describe('The run that did, or does, the work of the latest attempt.'),
  stageRunId: uuidSchema
    .nullable()
    .describe('The run of the latest stage: the work, its checks or its merge.'),
  verified: z.boolean().describe("Whether a check has passed on its work: its own, or the plan's."),
  result: runResultSchema.nullable(),
  error: z.string().nullable(),
  decisions: z.array(taskDecisionSchema).describe('The latest 30, oldest first.'),
  discussionId: uuidSchema.nullable(),
  version: z.number().describe('Grows with each change. Of two copies, the higher is the newer.'),
  createdAt: timestampSchema,
  startedAt: timestampSchema.nullable(),
  completedAt: timestampSchema.nullable(),
});
export type Task = z.infer<typeof taskSchema>;

const DOING: Record<Stage, string> = {
  approval: 'waiting for approval',
  branch: 'running',
  execute: 'running',
  verify: 'checking',
  merge: 'merging',
  select: 'choosing an agent',
  discuss: 'discussing',
  review: 'in review',
  triage: 'in triage',
};

/** A command outside a repository is its own check: it exited 0, and nobody is asked to merge what it did. */
export function isUnverified({ status, attempts, verified, kind, agent, result }: Task): boolean {
  const needsCheck = agent !== null || result?.commit !== undefined;
  return status === 'completed' && attempts > 0 && !verified && kind !== 'branch' && needsCheck;
}

/** Steps are Muster's own business, and worth a line only when they do something or go wrong. */
export function isWorthShowing({ kind, status, attempts, waitingFor }: Task): boolean {
  if (kind === 'branch') return status === 'failed' || waitingFor !== null;
  return kind !== 'checkpoint' || attempts > 0;
}

/** One word for where a task stands. */
export function stateOf({ status, stage, waitingFor, attempts, isAvailable, isAttached }: Task): string {
  if (isFinished(status)) return status;
  if (isAttached) return 'attached';
  if (stage === 'approval') return DOING.approval;
  if (stage === 'select' || stage === 'discuss' || stage === 'triage') return DOING[stage];
  if (isAvailable) return 'available';
  if (status === 'available') return stage === null && attempts > 0 ? 'retrying' : 'queued';
  if (status !== 'in-progress') return status;
  return waitingFor ? 'waiting' : DOING[stage ?? 'execute'];
}

export const planSummarySchema = z.object({
  id: uuidSchema,
  projectId: slugSchema,
  name: z.string(),
  status: z.enum(PLAN_STATUSES),
  repo: z.string().nullable(),
  branch: z.string().nullable(),
  baseCommit: z.string().nullable().describe("Where the plan's branch stood when the plan began."),
  origin: submissionSchema.nullable().describe('Where it was submitted from.'),
  taskCount: z.number(),
  completedCount: z.number(),
  version: z.number(),
  createdAt: timestampSchema,
  finishedAt: timestampSchema.nullable(),
});
export type PlanSummary = z.infer<typeof planSummarySchema>;

export const planSchema = planSummarySchema.extend({
  tasks: z.array(taskSchema).describe('In the order of the file, then any repair tasks.'),
  steps: z.array(taskSchema).describe("What Muster adds: making the plan's branch, and the checkpoints."),
});
export type Plan = z.infer<typeof planSchema>;
