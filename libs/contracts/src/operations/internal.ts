import { z } from 'zod';
import { eventScopeSchema, feedEventSchema, type MusterEvent } from '../events';
import { agentDefinitionSchema } from '../models/agent';
import { pageOf, pageQuery, slugSchema, uuidSchema } from '../models/common';
import { planSchema } from '../models/plan';
import type { PlanFile } from '../models/plan-file';
import { transcriptEntrySchema } from '../models/transcript';
import { SERVICES, type ServiceName } from '../subjects';
import { parkedMessageSchema, readinessSchema } from './maintenance';
import { declareOperations } from './operation';

/** What only the gateway asks of the other services. */
export const internalOperations = declareOperations({
  saveAgents: {
    summary: 'Create or replace agents, all or none.',
    service: 'coordinator',
    input: z.object({ projectId: slugSchema, agents: z.record(slugSchema, agentDefinitionSchema) }),
    output: z.object({}),
  },
  startPlan: {
    summary: 'Store and start a plan that the gateway has checked.',
    service: 'dispatcher',
    input: z.object({ projectId: slugSchema, plan: z.custom<PlanFile>() }),
    output: planSchema,
    timeoutMs: 60_000,
  },
  readTranscript: {
    summary: 'Read a page of transcript entries.',
    service: 'history',
    input: z.object({ runId: uuidSchema, ...pageQuery }),
    output: pageOf(transcriptEntrySchema),
  },
  readFeed: {
    summary: 'Read the next events of the feed. Without `after`, only find where it ends.',
    service: 'history',
    input: eventScopeSchema.extend({ after: z.number().optional() }),
    output: z.object({
      events: z.array(feedEventSchema),
      /** No further event up to this number matches. */
      through: z.number(),
      hasMore: z.boolean(),
    }),
  },
});

const platformDeclarations = {
  checkReadiness: {
    summary: 'Say whether the service can work.',
    input: z.object({}),
    output: readinessSchema,
  },
  findUncommitted: {
    summary: 'Say which of these events the service has not committed yet.',
    input: z.object({ ids: z.array(uuidSchema) }),
    output: z.object({ ids: z.array(uuidSchema) }),
  },
  readOutboxEvent: {
    summary: 'Hand over an event that was too large for the stream.',
    input: z.object({ id: uuidSchema }),
    output: z.object({ event: z.custom<MusterEvent>().nullable() }),
  },
  listParked: {
    summary: "List the service's parked events.",
    input: z.object({}),
    output: z.object({ items: z.array(parkedMessageSchema) }),
  },
  retryParked: {
    summary: 'Apply a parked event.',
    input: z.object({ id: uuidSchema }),
    output: z.object({}),
  },
};

export type PlatformOperations = {
  [Name in keyof typeof platformDeclarations]: (typeof platformDeclarations)[Name] & {
    name: string;
    subject: string;
    service: ServiceName;
  };
};

/** What every service answers, by service. */
export const platformOperations = Object.fromEntries(
  SERVICES.map((service) => {
    const entries = Object.entries(platformDeclarations).map(
      ([name, rest]) => [name, { ...rest, service }] as const,
    );
    return [service, declareOperations(Object.fromEntries(entries))];
  }),
) as Record<ServiceName, PlatformOperations>;
