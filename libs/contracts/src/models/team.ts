import { z } from 'zod';
import { slugSchema, timestampSchema } from './common';
import { RUN_STATUSES } from './run';

export const heartbeatSchema = z.object({
  agentId: slugSchema,
  status: z.enum(['idle', 'working', 'offline', 'blocked', 'waiting-for-boss']),
  lastActiveAt: timestampSchema.describe('When it was added, if it has never run.'),
});
export type Heartbeat = z.infer<typeof heartbeatSchema>;

export const agentInfoSchema = z.object({
  agentId: slugSchema,
  status: z.enum(['idle', 'working', 'blocked', 'done']),
  task: z.string().optional().describe('What it works on, waits with, or has just done.'),
  updatedAt: timestampSchema,
});
export type AgentInfo = z.infer<typeof agentInfoSchema>;

export const fleetHoldSchema = z.object({ paused: z.boolean(), since: timestampSchema.nullable() });
export type FleetHold = z.infer<typeof fleetHoldSchema>;

/** What the coordinator knows of an agent's doings. Each list of statuses is made from this. */
export const agentActivitySchema = z.object({
  agentId: slugSchema,
  /** A runner that suits it has been heard in the last two minutes. */
  isReachable: z.boolean(),
  awaitsApproval: z.boolean(),
  /** The run that is furthest along, or else its last. */
  run: z.object({ status: z.enum(RUN_STATUSES), title: z.string() }).nullable(),
  lastActiveAt: timestampSchema,
});
export type AgentActivity = z.infer<typeof agentActivitySchema>;
