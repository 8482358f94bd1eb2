import { z } from 'zod';
import { agentDefinitionSchema } from './agent';
import { textSchema } from './common';
import type { HttpDemands } from './http-runner';
import { type McpServers, mcpServersSchema } from './mcp-server';

export const blueprintNameSchema = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w-]{0,59}$/,
    'Use 1 to 60 letters, digits, "-" or "_", starting with a letter or digit.',
  );

export const blueprintLabelsSchema = z.array(textSchema(200)).max(100);
export const blueprintStatusSchema = z.enum(['active', 'inactive']);

/** What a blueprint of the HTTP runner protocol has beyond an agent's definition. Executor programs are given it. */
export const blueprintExtrasSchema = z.strictObject({
  tags: blueprintLabelsSchema.optional().describe('For listing. They are no demand.'),
  skills: blueprintLabelsSchema.optional(),
  capabilities: blueprintLabelsSchema.optional().describe('The names of those that were merged into it.'),
  mcpServers: mcpServersSchema.optional(),
  status: blueprintStatusSchema.optional(),
});
export type BlueprintExtras = z.infer<typeof blueprintExtrasSchema>;

export const blueprintSchema = z.strictObject({
  agent: agentDefinitionSchema,
  extras: blueprintExtrasSchema,
});
export type Blueprint = z.infer<typeof blueprintSchema>;

/** An agent as the protocol shows it. What is unset is left out. */
export interface HttpAgent {
  name: string;
  description: string;
  system_prompt?: string;
  mcp_servers?: McpServers;
  skills?: string[];
  tags: string[];
  capabilities?: string[];
  demands?: HttpDemands;
  status: z.infer<typeof blueprintStatusSchema>;
  created_at: string;
  modified_at: string;
}
