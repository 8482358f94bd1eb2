import { z } from 'zod';
import { slugify } from '../text';
import type { FieldFault, FieldPath } from '../validation';
import { type AgentDefinition, agentDefinitionSchema } from './agent';
import { slugSchema, textSchema } from './common';
import { mcpServersSchema } from './mcp-server';
import {
  newScheduleSchema,
  SCHEDULE_LIMITS,
  type ScheduleDefinition,
  scheduleDefinitionSchema,
} from './schedule';
import { ON_DOCUMENT_INGESTED, type TriggerDefinition, triggersSchema } from './trigger';

const manifestAgentSchema = agentDefinitionSchema.extend({
  trigger: textSchema(500)
    .refine(
      (text) => text === 'manual' || text === ON_DOCUMENT_INGESTED || /^@|\s/.test(text),
      `Use manual, ${ON_DOCUMENT_INGESTED} or a cron expression.`,
    )
    .optional()
    .describe(`What starts it: manual, ${ON_DOCUMENT_INGESTED}, or a cron expression in UTC.`),
  scheduledTasks: z
    .array(newScheduleSchema.omit({ agentId: true, plan: true }))
    .max(SCHEDULE_LIMITS.perProject)
    .optional()
    .describe('Its own schedules. Each needs an id or a name.'),
});

/** What `muster apply` installs in a project. What it does not name is left as it is. */
export const manifestSchema = z.strictObject({
  agents: z.record(slugSchema, manifestAgentSchema).optional(),
  mcpServers: mcpServersSchema.optional(),
  schedules: z.record(slugSchema, scheduleDefinitionSchema).optional(),
  triggers: triggersSchema.optional(),
});
export type Manifest = z.infer<typeof manifestSchema>;

export const manifestChangesSchema = z.object({
  items: z.array(
    z.object({
      kind: z.enum(['agent', 'mcpServer', 'schedule', 'trigger']),
      name: z.string(),
      change: z.enum(['created', 'updated', 'unchanged']),
    }),
  ),
});

/** A schedule or a trigger, and where the manifest states it. */
export interface Stated<Definition> {
  id: string;
  path: FieldPath;
  definition: Definition;
}

export interface ExpandedManifest {
  agents: Record<string, AgentDefinition>;
  schedules: Stated<ScheduleDefinition>[];
  triggers: Stated<TriggerDefinition>[];
  faults: FieldFault[];
}

const SCHEDULED_PROMPT =
  'Your schedule has started you. Do your regular work, as your instructions describe it.';
const DOCUMENT_PROMPT =
  'A document has been ingested. Read it, and deal with it as your instructions describe.';

function stated<Definition>(field: string, byId: Record<string, Definition> = {}): Stated<Definition>[] {
  return Object.entries(byId).map(([id, definition]) => ({ id, path: [field, id], definition }));
}

export function faultsWithin({ path }: Stated<unknown>, faults: FieldFault[]): FieldFault[] {
  return faults.map((fault) => ({ ...fault, path: [...path, ...fault.path] }));
}

function clashes(all: Stated<unknown>[], kind: string): FieldFault[] {
  const seen = new Set<string>();
  return all
    .filter(({ id }) => seen.size === seen.add(id).size)
    .map(({ id, path }) => ({ path, message: `Another ${kind} has the id "${id}". Rename one of them.` }));
}

/** Takes `trigger` and `scheduledTasks` out of the agents, and makes schedules and triggers of them. */
export function expandManifest(manifest: Manifest): ExpandedManifest {
  const agents: ExpandedManifest['agents'] = {};
  const schedules = stated('schedules', manifest.schedules);
  const triggers = stated('triggers', manifest.triggers);
  const faults: FieldFault[] = [];
  for (const [agentId, { trigger = 'manual', scheduledTasks = [], ...agent }] of Object.entries(
    manifest.agents ?? {},
  )) {
    agents[agentId] = agent;
    const own = { id: agentId, path: ['agents', agentId, 'trigger'] };
    if (trigger === ON_DOCUMENT_INGESTED)
      triggers.push({ ...own, definition: { on: [trigger], agentId, prompt: DOCUMENT_PROMPT } });
    else if (trigger !== 'manual')
      schedules.push({ ...own, definition: { cron: trigger, agentId, prompt: SCHEDULED_PROMPT } });

    scheduledTasks.forEach(({ id, ...task }, index) => {
      const path = ['agents', agentId, 'scheduledTasks', index];
      const named = task.name && `${agentId.slice(0, 23)}-${slugify(task.name, 'schedule')}`;
      const chosen = id ?? named;
      if (chosen) schedules.push({ id: chosen, path, definition: { ...task, agentId } });
      else faults.push({ path, message: 'Give it an id or a name.' });
    });
  }
  faults.push(...clashes(schedules, 'schedule'), ...clashes(triggers, 'trigger'));
  return { agents, schedules, triggers, faults };
}
