import { z } from 'zod';
import { timestampSchema, uuidSchema } from './common';
import { objectIdSchema } from './repository';
import { usageSchema } from './run';

/** What a provider needs back unchanged, such as the signature of a thought. */
const providerData = z.record(z.string(), z.unknown()).optional();

/** `unknown` is a call that was in flight when its runner was lost. `running` has no result yet. */
export const TOOL_CALL_STATUSES = ['running', 'completed', 'failed', 'unknown'] as const;

export const messagePartSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string(), providerData }),
  z.object({ type: z.literal('reasoning'), text: z.string(), providerData }),
  z.object({
    type: z.literal('tool-call'),
    /** The model's own id, which need not be unique beyond its step. */
    callId: z.string(),
    toolName: z.string(),
    /** As JSON text, exactly as the model wrote it, even if malformed. */
    input: z.string(),
    providerData,
  }),
  z.object({
    type: z.literal('tool-result'),
    callId: z.string(),
    toolName: z.string(),
    output: z.string(),
    status: z.enum(TOOL_CALL_STATUSES).exclude(['running']),
    durationMs: z.number().optional(),
  }),
]);
export type MessagePart = z.infer<typeof messagePartSchema>;

export const MESSAGE_ROLES = ['system', 'user', 'assistant', 'tool'] as const;

/** A message as a runner writes it. */
export const newMessageSchema = z.object({
  /** Counts from 1 through the whole session, so that a message sent twice is stored once. */
  position: z.int().min(1).max(1e9),
  /** The model call that it belongs to, counted through the whole session. A tool result has its call's step. */
  step: z.int().min(0).max(1e9),
  role: z.enum(MESSAGE_ROLES),
  content: z.array(messagePartSchema),
  /** Set when it is not part of the ordinary exchange, such as `compaction` or `step-limit`. */
  purpose: z.string().max(50).optional(),
  model: z.string().max(200).optional(),
  usage: usageSchema.optional(),
  /** A commit that holds the working files as they were once this message was written. */
  checkpoint: objectIdSchema.optional(),
});
export type NewMessage = z.infer<typeof newMessageSchema>;

export const messageSchema = newMessageSchema.extend({
  id: uuidSchema,
  runId: uuidSchema,
  createdAt: timestampSchema,
});
export type Message = z.infer<typeof messageSchema>;

export const messagePreviewSchema = messageSchema.omit({ content: true }).extend({
  preview: z.string().describe('The start of its content.'),
  toolCallCount: z.number(),
});
export type MessagePreview = z.infer<typeof messagePreviewSchema>;

export const toolCallSchema = z.object({
  id: uuidSchema,
  runId: uuidSchema,
  messageId: uuidSchema,
  step: z.number(),
  toolName: z.string(),
  status: z.enum(TOOL_CALL_STATUSES),
  input: z.unknown().describe('The arguments, or the text that the model wrote if that is not JSON.'),
  output: z.string().nullable(),
  durationMs: z.number().nullable(),
  createdAt: timestampSchema,
});
export type ToolCall = z.infer<typeof toolCallSchema>;

export const toolCallPreviewSchema = toolCallSchema
  .omit({ input: true, output: true })
  .extend({ inputPreview: z.string(), outputPreview: z.string().nullable() });
export type ToolCallPreview = z.infer<typeof toolCallPreviewSchema>;
