import { z } from 'zod';
import { feedTypeSchema } from '../events/feed-types';
import { oneOrMany, slugSchema, timestampSchema, uuidSchema } from './common';
import { SEVERITIES } from './notification';

export const MAX_WEBHOOKS = 100;

function isTarget(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, username, password } = new URL(text);
  return (protocol === 'https:' || protocol === 'http:') && !username && !password;
}

const formatSchema = z.enum(['standard', 'slack']);

export const newWebhookSchema = z.strictObject({
  name: slugSchema,
  url: z
    .string()
    .trim()
    .max(2000)
    .refine(isTarget, 'Use an http or https URL with no user name or password.')
    .describe('It is kept as a secret, and never shown again.'),
  format: formatSchema.default('standard'),
  events: oneOrMany(feedTypeSchema, 50)
    .optional()
    .describe('Default: every notification; for Slack, all but task_completion.'),
  minSeverity: z.enum(SEVERITIES).default('info').describe('Of notifications.'),
  projectId: slugSchema.optional().describe("Only this project's events. Default: the whole stack's."),
});
export type NewWebhook = z.output<typeof newWebhookSchema>;

export const webhookSchema = z.object({
  id: uuidSchema,
  name: slugSchema,
  target: z.string().describe("The URL's scheme, host and port."),
  format: formatSchema,
  events: z.array(z.string()).nullable(),
  minSeverity: z.enum(SEVERITIES),
  projectId: slugSchema.nullable(),
  enabled: z.boolean(),
  createdAt: timestampSchema,
});
export type Webhook = z.infer<typeof webhookSchema>;

export const deliverySchema = z.object({
  id: uuidSchema.describe('Sent as webhook-id, the same in each attempt.'),
  event: z.string(),
  status: z.enum(['pending', 'delivered', 'failed']),
  attempts: z.array(
    z.object({ at: timestampSchema, httpStatus: z.number().nullable(), error: z.string().nullable() }),
  ),
  nextAttemptAt: timestampSchema.nullable(),
  createdAt: timestampSchema,
});
export type WebhookDelivery = z.infer<typeof deliverySchema>;

export const allowedRangesSchema = z.strictObject({
  ranges: z
    .array(
      z.union(
        [z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()],
        'Use an IP address, or a range such as 10.1.0.0/16.',
      ),
    )
    .max(100),
});
