import { z } from 'zod';
import { slugSchema, timestampSchema, uuidSchema } from './common';

export const chatMessageSchema = z.object({
  id: uuidSchema,
  projectId: slugSchema,
  role: z.enum(['user', 'agent', 'system']),
  sender: z.string().describe('An agent\'s id, the name of a person\'s token, or "muster".'),
  recipient: z.string().describe('An agent\'s id, or "human".'),
  body: z.string(),
  metadata: z.record(z.string(), z.unknown()).nullable(),
  runId: uuidSchema.nullable().describe('The run that it was given to.'),
  status: z
    .enum(['stored', 'queued', 'delivered', 'held'])
    .describe('A stored message wakes nobody. A held one waits for a person to let the agents go on.'),
  createdAt: timestampSchema,
});
export type ChatMessage = z.infer<typeof chatMessageSchema>;

/** A message as a running agent gets it. */
export const mailSchema = z.object({
  /** Grows with each message that is given to a run. */
  number: z.int(),
  /** For the model, with who sent it. */
  text: z.string(),
});
export type Mail = z.infer<typeof mailSchema>;
