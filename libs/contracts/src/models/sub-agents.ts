import { z } from 'zod';
import { LIMITS } from '../limits';
import { promptSchema, uuidSchema } from './common';
import { objectIdSchema } from './repository';

export const SUB_AGENT_DEFAULTS = { maxSteps: 50, timeoutSeconds: 300 } as const;

export const spawnRequestSchema = z.object({
  agent_name: z.string().min(1).max(LIMITS.title).describe('A name from list_available_agents.'),
  task: promptSchema.describe('All that it needs to know: it sees nothing of your conversation.'),
  timeout: z.number().positive().max(604_800).optional().describe('In seconds.'),
  resume_run_id: z
    .string()
    .max(100)
    .optional()
    .describe('The run_id of an earlier result, to go on with that conversation.'),
});
export type SpawnRequest = z.infer<typeof spawnRequestSchema>;

export const spawnResultSchema = z.object({
  agent_name: z.string(),
  run_id: uuidSchema.nullable(),
  status: z.enum(['completed', 'paused', 'failed', 'cancelled']),
  summary: z.string(),
  steps: z.number(),
  error: z.string().optional(),
  /** In a repository: its changes are those from `base_commit` to `commit`. */
  commit: objectIdSchema.optional(),
  base_commit: objectIdSchema.optional(),
});
export type SpawnResult = z.infer<typeof spawnResultSchema>;
