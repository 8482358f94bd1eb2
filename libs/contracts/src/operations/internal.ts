import { z } from 'zod';
import { eventScopeSchema, feedEventSchema, type MusterEvent } from '../events';
import { originSchema, pageOf, pageQuery, slugSchema, urgencySchema, uuidSchema } from '../models/common';
import { operationRequestSchema } from '../models/permissions';
import { planSchema } from '../models/plan';
import type { PlanFile } from '../models/plan-file';
import { leaseSchema } from '../models/runner';
import { spawnMetaSchema } from '../models/agent-tools';
import { spawnRequestSchema, spawnResultSchema } from '../models/sub-agents';
import { transcriptEntrySchema } from '../models/transcript';
import { SERVICES, type ServiceName } from '../subjects';
import { internalAccessOperations } from './access';
import { internalApprovalOperations } from './approvals';
import { internalCredentialOperations } from './credentials';
import { internalHttpRunnerOperations } from './http-runners';
import { internalFleetOperations } from './fleet';
import { internalPlannerOperations } from './planner';
import { internalDiscussionOperations } from './discussions';
import { internalKnowledgeOperations } from './knowledge';
import { parkedMessageSchema, readinessSchema } from './maintenance';
import { internalMessageOperations } from './messages';
import { declareOperations } from './operation';
import { internalRetentionOperations } from './retention';
import { runnerProtocol } from './runner-protocol';
import { internalScheduleOperations } from './schedules';
import { internalTaskOperations } from './tasks';
import { internalTeamOperations } from './team';
import { internalTriggerOperations } from './triggers';

const runCallerSchema = leaseSchema.extend({
  projectId: slugSchema,
  /** Null for a coding agent that no definition names. */
  agentId: slugSchema.nullable(),
  sessionId: uuidSchema,
  /** What it works for. A sub-agent has its parent's. */
  planId: uuidSchema.nullable(),
  taskId: uuidSchema.nullable(),
  /** The plan whose budget it spends from. */
  payerPlanId: uuidSchema.nullable(),
  origin: originSchema.nullable(),
  round: z.number(),
  isSubAgent: z.boolean(),
  /** The request for approval that it was started to decide. */
  decides: uuidSchema.nullable(),
  tools: z.array(z.string()).nullable(),
  disallowedTools: z.array(z.string()).nullable(),
});
export type RunCaller = z.infer<typeof runCallerSchema>;

const coreOperations = declareOperations({
  findRunByToken: {
    summary: 'Find the run whose current lease has this token.',
    service: 'coordinator',
    input: z.object({ token: z.string() }),
    output: runCallerSchema.nullable(),
  },
  spawnSubAgents: {
    summary:
      'Start the sub-agents of one tool call, unless they have been, and give their results once all have ended.',
    service: 'coordinator',
    input: leaseSchema.extend({
      ...spawnMetaSchema.shape,
      agents: z.array(spawnRequestSchema),
      /** Approved beforehand: the sub-agent may do this once. */
      permitted: operationRequestSchema.optional(),
      /** The caller's process waits for the answer. It gives up its slot meanwhile, and must regain it first. */
      keepsProcess: z.boolean(),
    }),
    output: z.object({ results: z.array(spawnResultSchema).nullable() }),
  },
  checkPermission: {
    summary: "Do for one of the gateway's tools what `requestPermission` does for a runner's.",
    service: 'coordinator',
    input: runnerProtocol.requestPermission.input.extend({
      /** Another agent is to do it, if that agent's boss agrees. */
      of: z
        .object({ agentName: z.string(), request: z.string(), urgency: urgencySchema.optional() })
        .optional(),
    }),
    output: runnerProtocol.requestPermission.output,
  },
  stopWaiting: {
    summary: 'Cancel what a tool call waits for, as its caller has hung up, and give that run its slot back.',
    service: 'coordinator',
    input: leaseSchema.extend({ callKey: spawnMetaSchema.shape.callKey }),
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

/** What only the services ask of one another. */
export const internalOperations = {
  ...coreOperations,
  ...internalTeamOperations,
  ...internalApprovalOperations,
  ...internalMessageOperations,
  ...internalTaskOperations,
  ...internalKnowledgeOperations,
  ...internalCredentialOperations,
  ...internalScheduleOperations,
  ...internalTriggerOperations,
  ...internalAccessOperations,
  ...internalHttpRunnerOperations,
  ...internalDiscussionOperations,
  ...internalPlannerOperations,
  ...internalFleetOperations,
  ...internalRetentionOperations,
};

const platformDeclarations = {
  checkReadiness: {
    summary: 'Say whether the service can work.',
    input: z.object({}),
    output: readinessSchema,
  },
  readMetrics: {
    summary: 'Give the metrics of whichever replica answers.',
    input: z.object({}),
    output: z.object({ metrics: z.array(z.custom<object>()) }),
    timeoutMs: 4000,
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
