import { z } from 'zod';
import { pageOf, pageQuery, slugSchema, textSchema, timestampSchema, uuidSchema } from '../models/common';
import {
  MESSAGE_ROLES,
  messagePreviewSchema,
  messageSchema,
  TOOL_CALL_STATUSES,
  toolCallPreviewSchema,
  toolCallSchema,
} from '../models/conversation';
import { declareOperations } from './operation';

const run = { projectId: slugSchema, runId: uuidSchema };
const reading = { service: 'history', method: 'GET', role: 'viewer' } as const;

export const conversationOperations = declareOperations({
  listMessages: {
    ...reading,
    summary: "List a run's messages, oldest first, as previews with the tokens and cost of each step.",
    path: '/api/projects/:projectId/agent-runs/:runId/messages',
    input: z.strictObject({ ...run, role: z.enum(MESSAGE_ROLES).optional(), ...pageQuery }),
    output: pageOf(messagePreviewSchema),
  },
  getMessage: {
    ...reading,
    summary: 'Read one message whole.',
    path: '/api/projects/:projectId/agent-runs/:runId/messages/:messageId',
    input: z.strictObject({ ...run, messageId: uuidSchema }),
    output: messageSchema,
  },
  listToolCalls: {
    ...reading,
    summary: "List a run's tool calls, oldest first, as previews.",
    path: '/api/projects/:projectId/agent-runs/:runId/tool-calls',
    input: z.strictObject({
      ...run,
      toolName: textSchema(500).optional(),
      status: z.enum(TOOL_CALL_STATUSES).optional(),
      ...pageQuery,
    }),
    output: pageOf(toolCallPreviewSchema),
  },
  getToolCall: {
    ...reading,
    summary: 'Read one tool call with its whole input and output.',
    path: '/api/projects/:projectId/agent-runs/:runId/tool-calls/:callId',
    input: z.strictObject({ ...run, callId: uuidSchema }),
    output: toolCallSchema,
  },
  searchTranscripts: {
    ...reading,
    summary: 'Search the transcripts of all runs for words, newest first.',
    path: '/api/transcripts/search',
    narrowedBy: 'projectId',
    input: z.strictObject({ q: textSchema(500), projectId: slugSchema.optional(), ...pageQuery }),
    output: pageOf(z.object({ ...run, type: z.string(), snippet: z.string(), at: timestampSchema })),
  },
});
