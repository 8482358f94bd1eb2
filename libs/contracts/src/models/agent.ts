import { z } from 'zod';
import { LIMITS } from '../limits';
import {
  demandsSchema,
  durationSchema,
  promptSchema,
  slugSchema,
  textSchema,
  timestampSchema,
  uuidSchema,
} from './common';

/** The coding agents for which a runner has a ready profile, in the order in which one is chosen. */
export const ACP_PROFILES = ['claude-code', 'codex', 'gemini', 'opencode'] as const;
export type AcpProfileName = (typeof ACP_PROFILES)[number];

export const permissionsSchema = z.strictObject({
  canRunCommands: z.boolean().optional(),
  canDeleteFiles: z.boolean().optional(),
  canOverwriteFiles: z.boolean().optional(),
});
export type Permissions = z.infer<typeof permissionsSchema>;

export const agentDefinitionSchema = z.strictObject({
  name: textSchema(LIMITS.title).optional(),
  role: textSchema(LIMITS.title).optional(),
  reportsTo: slugSchema.optional().describe('The id of its boss.'),
  executor: slugSchema
    .optional()
    .describe('"acp", or an executor that a program supplies. Default: "llm" with a provider, else "acp".'),
  profile: z.enum(ACP_PROFILES).optional().describe('Which coding agent the acp executor drives.'),
  provider: textSchema(100).optional(),
  model: textSchema(200).optional(),
  systemPrompt: promptSchema.optional(),
  tools: z.array(textSchema(200)).max(500).optional(),
  maxSteps: z.int().min(1).max(500).optional(),
  maxOutputTokens: z.int().min(1).optional(),
  permissions: permissionsSchema.optional(),
  demands: demandsSchema.optional(),
  defaultTimeout: durationSchema.optional(),
});
export type AgentDefinition = z.infer<typeof agentDefinitionSchema>;

export function executorOf(agent: AgentDefinition): string {
  return agent.executor ?? (agent.provider && !agent.profile ? 'llm' : 'acp');
}

export const agentSchema = z.object({
  ...agentDefinitionSchema.shape,
  id: slugSchema,
  uuid: uuidSchema,
  projectId: slugSchema,
  name: z.string(),
  executor: z.string(),
  defaultTimeout: z.number().optional().describe('In seconds.'),
  createdAt: timestampSchema,
  updatedAt: timestampSchema,
});
export type Agent = z.infer<typeof agentSchema>;
