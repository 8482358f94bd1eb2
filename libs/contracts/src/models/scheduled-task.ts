import { z } from 'zod';
import { originSchema, slugSchema, timestampSchema, uuidSchema } from './common';

export const ACTION_TYPES = ['ai', 'command', 'plan'] as const;
export type ActionType = (typeof ACTION_TYPES)[number];

export const OVERLAP_POLICIES = ['skip', 'queue', 'allow'] as const;
export type OverlapPolicy = (typeof OVERLAP_POLICIES)[number];

export const MISSED_POLICIES = ['once', 'skip'] as const;
export type MissedPolicy = (typeof MISSED_POLICIES)[number];

/** Why a firing started nothing. */
export const SKIP_REASONS = {
  overlap: 'The last run was still going.',
  too_many: 'Too many of its runs were still queued or going.',
  missed: 'The scheduler was not running.',
  repeated: 'The clock was set back, and this time had already fired.',
  paused: 'The schedule was paused.',
  project_paused: 'The project was paused.',
  project_archived: 'The project was archived.',
  fleet_paused: 'The fleet was paused.',
} as const;
export type SkipReason = keyof typeof SKIP_REASONS;
export const skipReasonSchema = z.enum(Object.keys(SKIP_REASONS) as [SkipReason, ...SkipReason[]]);

/** An action as it is shown. Variables may hold secrets, so their values and a plan's text are left out. */
export const actionSummarySchema = z.object({
  type: z.enum(ACTION_TYPES),
  prompt: z.string().optional(),
  command: z.string().optional(),
  plan: z.object({ name: z.string().optional(), taskCount: z.number() }).optional(),
  agentId: slugSchema.optional(),
  timeout: z.number().optional().describe('In seconds.'),
  tags: z.array(z.string()).optional(),
  envNames: z.array(z.string()).optional(),
  origin: originSchema.optional(),
});
export type ActionSummary = z.infer<typeof actionSummarySchema>;

export const scheduledTaskSchema = z.object({
  id: slugSchema,
  projectId: slugSchema,
  name: z.string(),
  ...actionSummarySchema.shape,
  cron: z.string(),
  timezone: z.string(),
  description: z.string().describe('When it fires, in words.'),
  overlap: z.enum(OVERLAP_POLICIES),
  missed: z.enum(MISSED_POLICIES),
  pauseAfterFailures: z.number(),
  enabled: z.boolean(),
  pausedReason: z.string().optional().describe('Why Muster paused it.'),
  nextRunAt: timestampSchema.optional(),
  lastRunAt: timestampSchema.optional(),
  lastRunStatus: z.enum(['success', 'failed', 'running']).optional(),
  lastError: z.string().optional().describe('Of the last run that ended.'),
  lastOutput: z.string().optional().describe('Of the last run that ended.'),
  runCount: z.number(),
  skippedCount: z.number(),
  failuresInARow: z.number(),
  createdAt: timestampSchema,
});
export type ScheduledTask = z.infer<typeof scheduledTaskSchema>;

export const firingSchema = z.object({
  number: z.number(),
  scheduledAt: timestampSchema,
  through: timestampSchema.describe(
    'Skips in a row for one reason share an entry. This is the last of them.',
  ),
  count: z.number().describe('How many firings it stands for. Of one outage, the first 1000 are counted.'),
  isManual: z.boolean(),
  status: z.enum(['queued', 'running', 'success', 'failed', 'cancelled', 'skipped']),
  reason: skipReasonSchema.nullable(),
  runId: uuidSchema.nullable(),
  planId: uuidSchema.nullable(),
  error: z.string().nullable(),
  startedAt: timestampSchema.nullable(),
  finishedAt: timestampSchema.nullable(),
});
export type Firing = z.infer<typeof firingSchema>;

/** Such as `Mon, 28 Dec 2026, 09:00:00 CET`. */
export function clockTime(at: string, timeZone: string): string {
  return new Date(at).toLocaleString('en-GB', {
    timeZone,
    weekday: 'short',
    day: '2-digit',
    month: 'short',
    year: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
    second: '2-digit',
    timeZoneName: 'short',
  });
}
