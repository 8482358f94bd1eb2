import { z } from 'zod';
import { slugSchema, timestampSchema } from './common';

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
