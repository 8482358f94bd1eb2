import { z } from 'zod';
import { pageOf, pageQuery, slugSchema, uuidSchema } from '../models/common';
import { allowedRangesSchema, deliverySchema, newWebhookSchema, webhookSchema } from '../models/webhook';
import { declareOperations } from './operation';

const PATH = '/api/webhooks';
const address = z.strictObject({ name: slugSchema });

export const webhookOperations = declareOperations({
  createWebhook: {
    summary: 'Send notifications, or other events, to a URL.',
    service: 'gateway',
    method: 'POST',
    path: PATH,
    role: 'operator',
    creates: true,
    input: newWebhookSchema,
    output: webhookSchema.extend({
      secret: z.string().optional().describe('Signs its deliveries. Only the first answer has it.'),
    }),
  },
  listWebhooks: {
    summary: 'List the outgoing webhooks.',
    service: 'scheduler',
    method: 'GET',
    path: PATH,
    role: 'viewer',
    input: z.strictObject(pageQuery),
    output: pageOf(webhookSchema),
  },
  updateWebhook: {
    summary: 'Pause or resume a webhook. What happens while it is paused is never sent.',
    service: 'scheduler',
    method: 'PATCH',
    path: `${PATH}/:name`,
    role: 'operator',
    input: address.extend({ enabled: z.boolean() }),
    output: webhookSchema,
  },
  removeWebhook: {
    summary: 'Remove a webhook, with its log and what it has not delivered.',
    service: 'scheduler',
    method: 'DELETE',
    path: `${PATH}/:name`,
    role: 'operator',
    input: address,
    output: z.object({}),
  },
  testWebhook: {
    summary: 'Send a test delivery, once, and give how it went.',
    service: 'scheduler',
    method: 'POST',
    path: `${PATH}/:name/test`,
    role: 'operator',
    timeoutMs: 20_000,
    input: address,
    output: deliverySchema,
  },
  listWebhookDeliveries: {
    summary: "List a webhook's deliveries of the last 14 days, newest first.",
    service: 'scheduler',
    method: 'GET',
    path: `${PATH}/:name/deliveries`,
    role: 'viewer',
    input: address.extend(pageQuery),
    output: pageOf(deliverySchema),
  },
  retryWebhookDelivery: {
    summary: 'Try a failed delivery once more.',
    service: 'scheduler',
    method: 'POST',
    path: `${PATH}/:name/deliveries/:deliveryId/retry`,
    role: 'operator',
    timeoutMs: 20_000,
    input: address.extend({ deliveryId: uuidSchema }),
    output: deliverySchema,
  },
  getAllowedRanges: {
    summary: 'Get the private addresses to which webhooks may be sent.',
    service: 'scheduler',
    method: 'GET',
    path: '/api/webhook-allowlist',
    role: 'admin',
    input: z.strictObject({}),
    output: allowedRangesSchema,
  },
  setAllowedRanges: {
    summary: 'Replace the private addresses to which webhooks may be sent.',
    service: 'scheduler',
    method: 'PUT',
    path: '/api/webhook-allowlist',
    role: 'admin',
    input: allowedRangesSchema,
    output: allowedRangesSchema,
  },
});
