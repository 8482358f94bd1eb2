import { z } from 'zod';
import { LIMITS } from '../limits';
import { chatMessageSchema } from '../models/chat-message';
import { originSchema, pageOf, pageQuery, slugSchema, textSchema, uuidSchema } from '../models/common';
import { leaseSchema } from '../models/runner';
import { declareOperations } from './operation';

const body = textSchema(LIMITS.message);

export const messageOperations = declareOperations({
  sendMessage: {
    summary:
      'Send a message to an agent, a task or a run. It is read at the next step, or wakes an idle agent.',
    service: 'coordinator',
    method: 'POST',
    path: '/api/projects/:projectId/messages',
    role: 'operator',
    creates: true,
    input: z.strictObject({
      projectId: slugSchema,
      recipient: slugSchema.optional().describe("An agent's id."),
      taskId: uuidSchema.optional(),
      runId: uuidSchema.optional(),
      body,
      origin: originSchema
        .optional()
        .describe("Without a repository, a local stack's runner wakes the agent in this folder."),
    }),
    output: chatMessageSchema,
  },
  listChatMessages: {
    summary: "List a project's messages between people and agents, newest first.",
    service: 'coordinator',
    method: 'GET',
    path: '/api/projects/:projectId/messages',
    role: 'viewer',
    input: z.strictObject({
      projectId: slugSchema,
      recipient: slugSchema.optional().describe('An agent\'s id, or "human".'),
      agentId: slugSchema.optional().describe('Those that this agent sent or was sent.'),
      ...pageQuery,
    }),
    output: pageOf(chatMessageSchema),
  },
});

export const internalMessageOperations = declareOperations({
  sendAsAgent: {
    summary: "Send a message from a run's agent to another agent, or to the people of the project.",
    service: 'coordinator',
    input: leaseSchema.extend({ recipient: z.string(), body }),
    output: chatMessageSchema,
  },
});
