import { z } from 'zod';
import { eventScopeSchema, feedEventSchema } from '../events';
import { feedTypeSchema } from '../events/feed-types';
import { removableActionFields } from '../models/action';
import { pageOf, pageQuery, slugSchema, uuidSchema } from '../models/common';
import { SEVERITIES } from '../models/notification';
import {
  triggerDefinitionSchema,
  triggerFiringSchema,
  triggerSchema,
  triggerSecretSchema,
  triggersSchema,
} from '../models/trigger';
import { credentialOperations } from './credentials';
import { declareOperations } from './operation';
import { webhookOperations } from './webhooks';

const PATH = '/api/projects/:projectId/triggers';
const projectId = slugSchema;
const address = z.strictObject({ projectId, name: slugSchema });
const newTrigger = address.extend({
  ...triggerDefinitionSchema.shape,
  secret: triggerSecretSchema.optional(),
});
const withSecret = triggerSchema.extend({
  secret: z.string().optional().describe('If it was made just now. It is never shown again.'),
});

export const triggerOperations = {
  ...webhookOperations,
  ...declareOperations({
    createTrigger: {
      summary: 'Start an agent, a command or a plan on an event or on a signed webhook.',
      service: 'gateway',
      method: 'POST',
      path: PATH,
      role: 'operator',
      creates: true,
      input: newTrigger,
      output: withSecret,
    },
    listTriggers: {
      summary: "List a project's triggers.",
      service: 'scheduler',
      method: 'GET',
      path: PATH,
      role: 'viewer',
      input: z.strictObject({ projectId, ...pageQuery }),
      output: pageOf(triggerSchema),
    },
    getTrigger: {
      summary: 'Get a trigger.',
      service: 'scheduler',
      method: 'GET',
      path: `${PATH}/:name`,
      role: 'viewer',
      input: address,
      output: triggerSchema,
    },
    updateTrigger: {
      summary:
        'Change the given fields of a trigger. `enabled` pauses and resumes it; null takes a field away.',
      service: 'gateway',
      method: 'PATCH',
      path: `${PATH}/:name`,
      role: 'operator',
      input: address.extend({
        ...triggerDefinitionSchema.omit({ webhook: true }).shape,
        ...removableActionFields,
      }),
      output: triggerSchema,
    },
    removeTrigger: {
      summary: 'Remove a trigger and its log. What it has started goes on.',
      service: 'scheduler',
      method: 'DELETE',
      path: `${PATH}/:name`,
      role: 'operator',
      input: address,
      output: z.object({}),
    },
    replaceTriggerSecret: {
      summary: "Replace the secret with which a trigger's deliveries are signed.",
      service: 'scheduler',
      method: 'POST',
      path: `${PATH}/:name/secret`,
      role: 'operator',
      input: address.extend({ secret: triggerSecretSchema.optional() }),
      output: withSecret,
    },
    listTriggerFirings: {
      summary: "List a trigger's firings of the last 30 days, newest first.",
      service: 'scheduler',
      method: 'GET',
      path: `${PATH}/:name/firings`,
      role: 'viewer',
      input: address.extend(pageQuery),
      output: pageOf(triggerFiringSchema),
    },
    listEvents: {
      summary: 'List past events of the feed, newest first. A page can be short and still have a nextCursor.',
      service: 'history',
      method: 'GET',
      path: '/api/past-events',
      role: 'viewer',
      narrowedBy: 'projectId',
      input: z.strictObject({
        projectId: eventScopeSchema.shape.projectId,
        type: z
          .string()
          .transform((text) => text.split(','))
          .pipe(z.array(feedTypeSchema).max(50))
          .optional()
          .describe('With commas between them.'),
        minSeverity: z.enum(SEVERITIES).optional().describe('Only notifications, from this severity up.'),
        ...pageQuery,
      }),
      output: pageOf(feedEventSchema),
    },
  }),
};

export const internalTriggerOperations = declareOperations({
  storeTrigger: {
    summary: 'Store a new trigger whose action has been checked.',
    service: 'scheduler',
    input: newTrigger,
    output: withSecret,
  },
  readTriggerDefinition: {
    summary: 'Read all of when a trigger fires and what it starts.',
    service: 'scheduler',
    input: address,
    output: triggerDefinitionSchema,
  },
  changeTrigger: {
    summary: 'Pause or resume a trigger, and replace its definition if a checked one is given.',
    service: 'scheduler',
    input: address.extend({
      enabled: z.boolean().optional(),
      definition: triggerDefinitionSchema.optional(),
    }),
    output: triggerSchema,
  },
  applyTriggers: {
    summary: 'Create or replace checked triggers by name. Each keeps its id, its secret and its log.',
    service: 'scheduler',
    input: z.object({ projectId, triggers: triggersSchema, dryRun: z.boolean().optional() }),
    output: z.object({
      items: z.array(z.object({ name: z.string(), change: z.enum(['created', 'updated', 'unchanged']) })),
    }),
  },
  storeWebhook: {
    summary: 'Store a new webhook whose project is known to exist.',
    service: 'scheduler',
    input: webhookOperations.createWebhook.input,
    output: webhookOperations.createWebhook.output,
  },
  receiveDelivery: {
    summary: 'Verify an incoming webhook, and fire its trigger if it matches.',
    service: 'scheduler',
    input: z.object({
      triggerId: uuidSchema,
      headers: z.record(z.string(), z.string()),
      /** In base64, since the signature is of the very bytes. */
      body: z.string(),
    }),
    output: z.object({
      outcome: z.enum(['fired', 'repeated', 'ignored']),
      detail: z.string(),
      firingId: uuidSchema.optional(),
    }),
  },
  resealWebhookSecrets: {
    summary: "Encrypt the secrets of triggers and webhooks anew under the first of the scheduler's keys.",
    service: 'scheduler',
    timeoutMs: 25_000,
    input: z.object({}),
    output: credentialOperations.rotateCredentials.output.shape.webhookSecrets,
  },
});
