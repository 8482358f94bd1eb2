import { z } from 'zod';
import { agentDefinitionSchema } from './agent';
import { slugSchema } from './common';
import { mcpServersSchema } from './mcp-server';

/** What `muster apply` installs in a project. What it does not name is left as it is. */
export const manifestSchema = z.strictObject({
  agents: z.record(slugSchema, agentDefinitionSchema).optional(),
  mcpServers: mcpServersSchema.optional(),
});
export type Manifest = z.infer<typeof manifestSchema>;
