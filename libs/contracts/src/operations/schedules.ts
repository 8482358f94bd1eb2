import { z } from 'zod';
import { agentDefinitionSchema } from '../models/agent';
import { pageOf, pageQuery, slugSchema, timestampSchema } from '../models/common';
import { manifestChangesSchema, manifestSchema } from '../models/manifest';
import { projectSchema } from '../models/project';
import {
  type Action,
  removableActionFields,
  cronSchema,
  firingSchema,
  newScheduleSchema,
  scheduleDefinitionSchema,
  scheduledTaskSchema,
  scheduleSettingsSchema,
  timezoneSchema,
} from '../models/schedule';
import { declareOperations } from './operation';

const projectId = slugSchema;
const address = { projectId, scheduleId: slugSchema };
const oneSchedule = {
  service: 'scheduler',
  path: '/api/projects/:projectId/schedules/:scheduleId',
  input: z.strictObject(address),
} as const;

export const scheduleOperations = declareOperations({
  createSchedule: {
    summary: 'Add a schedule that starts a prompt, a command or a plan.',
    service: 'gateway',
    method: 'POST',
    path: '/api/projects/:projectId/schedules',
    role: 'operator',
    creates: true,
    input: newScheduleSchema.extend({ projectId }),
    output: scheduledTaskSchema,
  },
  listSchedules: {
    summary: "List a project's schedules, oldest first.",
    service: 'scheduler',
    method: 'GET',
    path: '/api/projects/:projectId/schedules',
    role: 'viewer',
    input: z.strictObject({ projectId, agentId: slugSchema.optional(), ...pageQuery }),
    output: pageOf(scheduledTaskSchema),
  },
  getSchedule: {
    ...oneSchedule,
    summary: 'Read a schedule.',
    method: 'GET',
    role: 'viewer',
    output: scheduledTaskSchema,
  },
  updateSchedule: {
    ...oneSchedule,
    summary:
      'Change the given fields of a schedule. `enabled` pauses and resumes it; null takes a field away.',
    service: 'gateway',
    method: 'PATCH',
    role: 'operator',
    input: scheduleDefinitionSchema.extend({
      ...address,
      cron: cronSchema.optional(),
      ...removableActionFields,
    }),
    output: scheduledTaskSchema,
  },
  removeSchedule: {
    ...oneSchedule,
    summary: 'Remove a schedule and its list of firings. Runs under way go on.',
    method: 'DELETE',
    role: 'operator',
    output: z.object({}),
  },
  runSchedule: {
    ...oneSchedule,
    summary: 'Fire a schedule now, even a paused one. Its overlap policy applies.',
    method: 'POST',
    path: `${oneSchedule.path}/run`,
    role: 'operator',
    creates: true,
    output: firingSchema,
  },
  listFirings: {
    ...oneSchedule,
    summary: "List a schedule's latest firings, skipped ones too, newest first.",
    method: 'GET',
    path: `${oneSchedule.path}/firings`,
    role: 'viewer',
    input: z.strictObject({ ...address, ...pageQuery }),
    output: pageOf(firingSchema),
  },
  previewSchedule: {
    summary: 'Say in words when a cron expression fires, and give its next times.',
    service: 'scheduler',
    method: 'GET',
    path: '/api/schedule-preview',
    role: 'viewer',
    narrowedBy: 'nothing',
    input: z.strictObject({
      cron: cronSchema,
      timezone: timezoneSchema.default('UTC'),
      count: z.coerce.number<number>().int().min(1).max(100).default(5),
    }),
    output: z.object({
      cron: z.string(),
      timezone: z.string(),
      description: z.string(),
      next: z.array(timestampSchema),
    }),
  },
});

/** The gateway has checked it. */
const action = z.custom<Action>();

export const internalScheduleOperations = declareOperations({
  saveTeam: {
    summary: "Create or replace a manifest's agents and MCP servers, all or none.",
    service: 'coordinator',
    input: z.object({
      projectId,
      agents: z.record(slugSchema, agentDefinitionSchema).optional(),
      mcpServers: manifestSchema.shape.mcpServers,
    }),
    output: manifestChangesSchema,
  },
  noteProject: {
    summary: 'Give the scheduler its copy of a project, in case it has not heard of it.',
    service: 'scheduler',
    input: projectSchema,
    output: z.object({}),
  },
  addSchedule: {
    summary: 'Store a new schedule.',
    service: 'scheduler',
    input: z.object({ projectId, id: slugSchema.optional(), settings: scheduleSettingsSchema, action }),
    output: scheduledTaskSchema,
  },
  readScheduleAction: {
    summary: 'Read all of what a schedule starts.',
    service: 'scheduler',
    input: z.object(address),
    output: action,
  },
  changeSchedule: {
    summary: 'Change the given settings of a schedule, and replace its action if one is given.',
    service: 'scheduler',
    input: z.object({ ...address, settings: scheduleSettingsSchema.partial(), action: action.optional() }),
    output: scheduledTaskSchema,
  },
  applySchedules: {
    summary: 'Create or replace schedules, all or none. A dry run only checks them.',
    service: 'scheduler',
    input: z.object({
      projectId,
      schedules: z.array(
        z.object({
          id: slugSchema,
          /** Where it stands in the manifest, for faults. */
          path: z.string(),
          settings: scheduleSettingsSchema,
          action,
        }),
      ),
      dryRun: z.boolean(),
    }),
    output: z.object({
      items: z.array(z.object({ name: z.string(), change: z.enum(['created', 'updated', 'unchanged']) })),
    }),
  },
});
