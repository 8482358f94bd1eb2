import { z } from 'zod';
import { slugSchema, timestampSchema, uuidSchema } from './common';

// The fleet's shapes are in snake_case, since models read them through MCP.

export const FLEET_LIMITS = {
  /** Of an agent's finished runs, the latest that its performance is worked out from. */
  measuredRuns: 100,
  /** Of an agent's runs, the latest that its log is read from. */
  loggedRuns: 20,
  /** Of their transcript entries, the latest that are read, up to `loggedBytes`. */
  loggedEntries: 5000,
  loggedBytes: 1024 * 1024,
  logMessage: 4000,
  /** The text of all the log entries in one answer. */
  logText: 50_000,
  eventsPerAnswer: 100,
} as const;

export const AGENT_STATUSES = ['running', 'idle', 'busy', 'offline', 'error', 'stopped'] as const;
export type AgentStatus = (typeof AGENT_STATUSES)[number];

export const TASK_PRIORITIES = ['low', 'normal', 'high', 'urgent'] as const;
export const LOG_LEVELS = ['debug', 'info', 'warning', 'error', 'critical'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

export const FLEET_ERROR_CODES = [
  'AGENT_NOT_FOUND',
  'AUTHENTICATION_FAILED',
  'NETWORK_ERROR',
  'VALIDATION_ERROR',
  'CODER_API_ERROR',
] as const;
export type FleetErrorCode = (typeof FLEET_ERROR_CODES)[number];

const anyFields = z.record(z.string(), z.unknown());
const share = z.number().min(0).max(1);

export const performanceSchema = z.object({
  tasks_completed: z.number(),
  tasks_failed: z.number(),
  task_completion_rate: share.nullable().describe('Completed, of completed and failed. Null with neither.'),
  average_duration_seconds: z.number().nullable(),
});
export type PerformanceMetrics = z.infer<typeof performanceSchema>;

export const fleetAgentSchema = z.object({
  id: uuidSchema,
  user: z.string().describe('Its owner: a Muster project, or a Coder user.'),
  workspace_id: z.string(),
  workspace_name: z.string().describe('For a Muster agent, its id in its project, as plans name it.'),
  status: z.enum(AGENT_STATUSES),
  created_at: timestampSchema,
  updated_at: timestampSchema,
  last_activity_at: timestampSchema.nullable(),
  capabilities: z.array(z.string()),
  current_assignment: z.string().nullable(),
  connected: z.boolean(),
  metadata: z.record(z.string(), z.string()).describe('"source" is "muster" or "coder".'),
  performance_metrics: performanceSchema,
});
export type FleetAgent = z.infer<typeof fleetAgentSchema>;

export const taskAssignmentSchema = z.object({
  task_id: z.string(),
  agent_id: z.string(),
  task_type: z.string(),
  task_parameters: anyFields,
  priority: z.enum(TASK_PRIORITIES),
  status: z.enum(['pending', 'executing', 'completed', 'failed', 'cancelled']),
  created_at: timestampSchema,
  started_at: timestampSchema.nullable(),
  completed_at: timestampSchema.nullable(),
  result_data: anyFields.nullable(),
  error_message: z.string().nullable(),
});
export type TaskAssignment = z.infer<typeof taskAssignmentSchema>;

export const taskHistorySchema = z.object({
  agent_id: z.string(),
  tasks: z.array(taskAssignmentSchema).describe('Newest first.'),
  next_cursor: z.string().nullable(),
});
export type TaskHistory = z.infer<typeof taskHistorySchema>;

export const fleetStatusSchema = z.object({
  total_agents: z.int(),
  agents_running: z.int(),
  agents_idle: z.int(),
  agents_busy: z.int(),
  agents_offline: z.int(),
  agents_error: z.int(),
  agents_stopped: z.int(),
  total_active_tasks: z.int(),
  fleet_utilization: share,
  computed_at: timestampSchema,
  unhealthy_agents: z.int(),
  healthy_percentage: share,
});
export type FleetStatus = z.infer<typeof fleetStatusSchema>;

export const logEntrySchema = z.object({
  timestamp: timestampSchema,
  level: z.enum(LOG_LEVELS),
  message: z.string(),
  agent_id: z.string().nullable(),
  task_id: z.string().nullable(),
  metadata: anyFields,
});
export type LogEntry = z.infer<typeof logEntrySchema>;

export const logPageSchema = z.object({
  logs: z.array(logEntrySchema).describe('The latest entries that match, oldest first.'),
  total_count: z.int().describe('How many match, before the limit.'),
});
export type LogPage = z.infer<typeof logPageSchema>;

export const logQuerySchema = z.strictObject({
  limit: z.coerce.number<number>().int().min(1).max(1000).default(100),
  level: z
    .enum([...LOG_LEVELS, 'all'])
    .default('all')
    .describe('Only entries of exactly this level.'),
  since: z.iso
    .datetime({ offset: true, error: 'Use a time such as 2026-01-31T09:00:00Z.' })
    .optional()
    .describe('Only entries from this time on.'),
});
export type LogQuery = z.output<typeof logQuerySchema>;

export const eventCursorSchema = z
  .string()
  .regex(/^\d{1,15}(-\d{1,15})?$/, 'Use the cursor of an earlier answer.')
  .optional();

export const fleetQuerySchema = z.strictObject({
  projectId: slugSchema.optional().describe("Only this project's agents, in the status too."),
  source: z.enum(['muster', 'coder']).optional().describe('Only the agents of this, in the status too.'),
  status: z.enum(AGENT_STATUSES).optional(),
  capability: z.string().max(200).optional(),
  cursor: z
    .string()
    .regex(/^\d{1,9}$/, 'Use the next_cursor of an earlier page.')
    .optional(),
  limit: z.coerce.number<number>().int().min(0).max(1000).default(100).describe('0 gives the status alone.'),
});
export type FleetQuery = z.output<typeof fleetQuerySchema>;

export const fleetSchema = z.object({
  fleet_status: fleetStatusSchema,
  agents: z.array(fleetAgentSchema),
  total_count: z.int().describe('How many agents match, on all pages.'),
  next_cursor: z.string().nullable(),
  warnings: z.array(z.string()).describe('Why a part of the fleet is missing.'),
});
export type Fleet = z.infer<typeof fleetSchema>;
