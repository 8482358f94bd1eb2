import { z } from 'zod';
import { LIMITS } from '../limits';
import { agentChanges, agentDefinitionSchema, agentSchema, VISIBILITIES } from '../models/agent';
import { pageOf, pageQuery, slugSchema, textSchema } from '../models/common';
import { manifestChangesSchema, manifestSchema } from '../models/manifest';
import { mcpServerNameSchema, mcpServerSummarySchema } from '../models/mcp-server';
import { newGrantSchema } from '../models/permissions';
import { projectSchema, projectSettings } from '../models/project';
import { declareOperations } from './operation';

const projectId = slugSchema;
const memorySummary = z.string().max(LIMITS.memory).optional().describe('Replaces what it remembers.');

export const projectOperations = declareOperations({
  createProject: {
    summary: 'Create a project. Without an id, one is made from its name.',
    service: 'coordinator',
    method: 'POST',
    path: '/api/projects',
    role: 'operator',
    creates: true,
    input: z.strictObject({ id: slugSchema.optional(), ...projectSettings }),
    output: projectSchema,
  },
  listProjects: {
    summary: 'List projects, oldest first.',
    service: 'coordinator',
    method: 'GET',
    path: '/api/projects',
    narrowedBy: 'id',
    role: 'viewer',
    input: z.strictObject(pageQuery),
    output: pageOf(projectSchema),
  },
  getProject: {
    summary: 'Read a project, with its agents.',
    service: 'coordinator',
    method: 'GET',
    path: '/api/projects/:projectId',
    role: 'viewer',
    input: z.strictObject({ projectId }),
    output: projectSchema.extend({ agents: z.array(agentSchema) }),
  },
  updateProject: {
    summary: 'Change the given settings of a project.',
    service: 'coordinator',
    method: 'PATCH',
    path: '/api/projects/:projectId',
    role: 'operator',
    input: z.strictObject({ projectId, ...projectSettings, name: projectSettings.name.optional() }),
    output: projectSchema,
  },
  createAgent: {
    summary: 'Add an agent to a project. Without an id, one is made from its name.',
    service: 'coordinator',
    method: 'POST',
    path: '/api/projects/:projectId/agents',
    role: 'operator',
    creates: true,
    input: agentDefinitionSchema.extend({
      projectId,
      id: slugSchema.optional(),
      memorySummary,
      createdBy: slugSchema.optional(),
      reportsTo: slugSchema.nullish().describe('The id of its boss. Null for none.'),
      inheritedFolders: z
        .array(z.unknown())
        .max(0, 'Folders are inherited by retiring their agent.')
        .optional(),
      scheduledTasks: z
        .array(z.unknown())
        .max(0, "Add schedules through the project's /schedules, or a manifest.")
        .optional(),
      // Who granted it and when is Muster's to record.
      grantedPermissions: z.array(z.object(newGrantSchema.shape)).max(100).optional(),
    }),
    output: agentSchema,
  },
  listAgents: {
    summary: "List a project's agents, oldest first.",
    service: 'coordinator',
    method: 'GET',
    path: '/api/projects/:projectId/agents',
    role: 'viewer',
    input: z.strictObject({
      projectId,
      visibility: z
        .enum([...VISIBILITIES, 'all'])
        .optional()
        .describe('Default: external and project.'),
      ...pageQuery,
    }),
    output: pageOf(agentSchema),
  },
  getAgent: {
    summary: 'Read an agent.',
    service: 'coordinator',
    method: 'GET',
    path: '/api/projects/:projectId/agents/:agentId',
    role: 'viewer',
    input: z.strictObject({ projectId, agentId: slugSchema }),
    output: agentSchema,
  },
  updateAgent: {
    summary: 'Change the given fields of an agent. Null takes one away; permissions are merged.',
    service: 'coordinator',
    method: 'PATCH',
    path: '/api/projects/:projectId/agents/:agentId',
    role: 'operator',
    input: z.strictObject({ projectId, agentId: slugSchema, ...agentChanges, memorySummary }),
    output: agentSchema,
  },
  stopAgent: {
    summary: 'Stop an agent. Its runs in progress go on, and its others wait until it is started.',
    service: 'coordinator',
    method: 'POST',
    path: '/api/projects/:projectId/agents/:agentId/stop',
    role: 'operator',
    input: z.strictObject({ projectId, agentId: slugSchema }),
    output: agentSchema,
  },
  startAgent: {
    summary: 'Let a stopped agent take work again.',
    service: 'coordinator',
    method: 'POST',
    path: '/api/projects/:projectId/agents/:agentId/start',
    role: 'operator',
    input: z.strictObject({ projectId, agentId: slugSchema }),
    output: agentSchema,
  },
  retireAgent: {
    summary:
      'Remove an agent, and pass its folders, unfinished tasks and reports to an heir, which it gives.',
    service: 'coordinator',
    method: 'POST',
    path: '/api/projects/:projectId/agents/:agentId/retire',
    role: 'operator',
    input: z.strictObject({
      projectId,
      agentId: slugSchema,
      heir: slugSchema.optional().describe('Default: its boss.'),
      reason: textSchema(LIMITS.title).optional(),
    }),
    output: agentSchema,
  },
  removeAgent: {
    summary: 'Remove an agent. Its runs stay readable, and its unfinished tasks go back to the pool.',
    service: 'coordinator',
    method: 'DELETE',
    path: '/api/projects/:projectId/agents/:agentId',
    role: 'operator',
    input: z.strictObject({ projectId, agentId: slugSchema }),
    output: z.object({}),
  },
  removeMcpServer: {
    summary: 'Remove an MCP server. Runs under way keep it.',
    service: 'coordinator',
    method: 'DELETE',
    path: '/api/projects/:projectId/mcp-servers/:name',
    role: 'operator',
    input: z.strictObject({ projectId, name: mcpServerNameSchema }),
    output: z.object({}),
  },
  applyManifest: {
    summary:
      'Create or replace agents, MCP servers, schedules and triggers. With any fault, nothing changes.',
    service: 'gateway',
    timeoutMs: 30_000,
    method: 'POST',
    path: '/api/projects/:projectId/manifest',
    role: 'operator',
    input: manifestSchema.extend({ projectId }),
    output: manifestChangesSchema,
  },
  listMcpServers: {
    summary: "List a project's MCP servers, without their arguments, variables and headers.",
    service: 'coordinator',
    method: 'GET',
    path: '/api/projects/:projectId/mcp-servers',
    role: 'viewer',
    input: z.strictObject({ projectId, ...pageQuery }),
    output: pageOf(mcpServerSummarySchema),
  },
});
