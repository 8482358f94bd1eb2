import { z } from 'zod';
import { DISCUSSION_TOOLS } from './discussion';
import { KNOWLEDGE_TOOLS } from './knowledge';
import { PLANNER_TOOLS } from './planner';
import { objectIdSchema } from './repository';
import { TASK_TOOLS } from './task-tools';

export const SPAWNING_TOOLS = ['list_available_agents', 'spawn_agents', 'request_operation'] as const;

/** These start runs of agents, and a sub-agent is offered none of them. */
export const DELEGATING_TOOLS = [...SPAWNING_TOOLS, ...PLANNER_TOOLS, ...DISCUSSION_TOOLS] as const;

/** The tools of the gateway's `/mcp` endpoint, in the order in which it lists them. */
export const COORDINATION_TOOLS = [
  ...DELEGATING_TOOLS,
  'create_agent',
  'send_message',
  'read_messages',
  'update_memory',
  'grant_permission',
  'answer_approval',
  ...TASK_TOOLS,
  ...KNOWLEDGE_TOOLS,
] as const;

/**
 * What the built-in agent puts under this key in the `_meta` of each call. The call then returns at once: with its
 * result, or with `{isWaiting: true}` under the same key, upon which the run suspends itself and later calls again.
 */
export const SPAWN_META_KEY = 'muster/spawn';
export const spawnMetaSchema = z.object({
  /** Unique within the run. The same key again does nothing new, and gives the result of the first call. */
  callKey: z.string().min(1).max(200),
  /** The commit from which the worktrees of sub-agents are cut. */
  startFrom: objectIdSchema.optional(),
});
export type SpawnMeta = z.infer<typeof spawnMetaSchema>;
