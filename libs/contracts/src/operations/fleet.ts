import { z } from 'zod';
import { pageQuery, promptSchema, slugSchema, textSchema, uuidSchema } from '../models/common';
import {
  eventCursorSchema,
  fleetAgentSchema,
  fleetQuerySchema,
  fleetSchema,
  logPageSchema,
  logQuerySchema,
  taskHistorySchema,
} from '../models/fleet';
import { notificationSchema } from '../models/notification';
import { transcriptEntrySchema } from '../models/transcript';
import { declareOperations } from './operation';

const agentId = uuidSchema;
/** Each keeps a token within its projects by itself. Coder may take a while. */
const reading = {
  service: 'gateway',
  method: 'GET',
  role: 'viewer',
  narrowedBy: 'nothing',
  timeoutMs: 70_000,
} as const;
/** Coder's tasks are in no project, so a token that is limited to projects is refused. */
const onCoder = { service: 'gateway', method: 'POST', role: 'operator', timeoutMs: 70_000 } as const;

export const fleetOperations = declareOperations({
  getFleet: {
    ...reading,
    summary: "Give the fleet's status and a page of its agents: Muster's, then Coder's.",
    path: '/api/fleet',
    input: fleetQuerySchema,
    output: fleetSchema,
  },
  getFleetAgent: {
    ...reading,
    summary: 'Read an agent of the fleet by its UUID.',
    path: '/api/fleet/agents/:agentId',
    input: z.strictObject({ agentId }),
    output: fleetAgentSchema,
  },
  getFleetAgentLogs: {
    ...reading,
    summary: "Read the end of an agent's log.",
    path: '/api/fleet/agents/:agentId/logs',
    input: logQuerySchema.extend({ agentId }),
    output: logPageSchema,
  },
  getTaskHistory: {
    ...reading,
    summary: 'List what an agent has been given to do, newest first.',
    path: '/api/fleet/agents/:agentId/history',
    input: z.strictObject({
      agentId,
      cursor: pageQuery.cursor,
      limit: z.coerce.number<number>().int().min(1).max(50).default(20),
    }),
    output: taskHistorySchema,
  },
  waitForFleetEvents: {
    ...reading,
    summary: 'Give the notifications after a cursor, and wait for one if there is none yet.',
    path: '/api/fleet/events',
    input: z.strictObject({
      cursor: eventCursorSchema.describe('Default: from now on. 0 gives them from the first.'),
      wait: z.coerce.number<number>().min(0).max(20).default(0).describe('In seconds.'),
      source: z.literal('muster').optional().describe('Leaves Coder out.'),
    }),
    output: z.object({ events: z.array(notificationSchema), cursor: z.string() }),
  },
  getRunLogs: {
    summary: "Read the end of a run's transcript as log entries.",
    service: 'gateway',
    method: 'GET',
    path: '/api/projects/:projectId/agent-runs/:runId/logs',
    role: 'viewer',
    input: logQuerySchema.extend({ projectId: slugSchema, runId: uuidSchema }),
    output: logPageSchema,
  },
  createCoderTask: {
    ...onCoder,
    summary: 'Create a task in Coder, which is an agent of the fleet.',
    path: '/api/fleet/coder',
    input: z.strictObject({
      prompt: promptSchema,
      user: textSchema(200).optional(),
      template: textSchema(200).optional(),
      preset: textSchema(200).optional(),
    }),
    output: fleetAgentSchema,
  },
  steerCoderTask: {
    ...onCoder,
    summary: 'Send input to a task in Coder, or stop, start or delete it.',
    path: '/api/fleet/coder/:agentId/:action',
    input: z.strictObject({
      agentId,
      action: z.enum(['send', 'stop', 'start', 'delete']),
      input: promptSchema.optional().describe('What to send.'),
    }),
    output: z.object({ message: z.string() }),
  },
});

const projects = z.array(slugSchema).nullable().describe('Null: all.');

export const internalFleetOperations = declareOperations({
  readFleet: {
    summary: "Give the status of Muster's own agents, and a page of them.",
    service: 'coordinator',
    input: fleetQuerySchema.omit({ projectId: true, source: true }).extend({ projects }),
    output: fleetSchema,
  },
  findFleetAgent: {
    summary: "Find one of Muster's own agents by its UUID.",
    service: 'coordinator',
    input: z.object({ agentId, projects }),
    output: fleetAgentSchema.nullable(),
  },
  readTranscriptTails: {
    summary:
      'Read the last entries of these runs taken together, oldest first. The newest run is named first.',
    service: 'history',
    input: z.object({ runIds: z.array(uuidSchema) }),
    output: z.object({ entries: z.array(transcriptEntrySchema.extend({ runId: uuidSchema })) }),
  },
});
