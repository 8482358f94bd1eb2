import { z } from 'zod';
import { durationSchema, textSchema, timestampSchema } from './common';

export const mcpServerNameSchema = textSchema(100);

const values = z.record(textSchema(200), z.string().max(32_000));
const timeout = durationSchema.optional().describe('For each tool call.');

/** `${VAR}` and `${VAR:-default}` are stored as written, and filled in from the runner's environment. */
export const mcpServerDefinitionSchema = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('stdio'),
    command: textSchema(4096),
    args: z.array(z.string().max(32_000)).max(200).optional(),
    env: values.optional(),
    timeout,
  }),
  z.strictObject({
    type: z.enum(['http', 'sse']),
    url: textSchema(4096),
    headers: values.optional(),
    timeout,
  }),
]);
export type McpServerDefinition = z.infer<typeof mcpServerDefinitionSchema>;

export const mcpServersSchema = z.record(mcpServerNameSchema, mcpServerDefinitionSchema);
export type McpServers = z.infer<typeof mcpServersSchema>;

/** A definition can hold a secret in any field, so only this much is ever shown. */
export const mcpServerSummarySchema = z.object({
  name: z.string(),
  type: z.enum(['stdio', 'http', 'sse']),
  target: z.string().describe('The program, or the host.'),
  updatedAt: timestampSchema,
});
export type McpServerSummary = z.infer<typeof mcpServerSummarySchema>;
