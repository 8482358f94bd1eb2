import type { MusterClient } from '@muster/client';
import {
  ACP_PROFILES,
  type Agent,
  commandSchema,
  fleetAgentSchema,
  hasErrorCode,
  lineOf,
  MusterError,
  parseInput,
  promptSchema,
  slugify,
  slugSchema,
  TASK_LIMITS,
  TASK_PRIORITIES,
  textSchema,
} from '@muster/contracts';
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { writeBrief } from '../../models/assignments';
import { coderOf, openProject, stackIfAny, unlessTaken } from '../fleet-view';
import { fleetTool } from '../tool';
import { cursorOfNow } from './events';

const ON_CODER = /^coder:(?<template>[^/]+)?(?:\/(?<preset>.+))?$/;
const TITLE = 120;

const parametersSchema = z
  .looseObject({
    prompt: promptSchema.optional().describe('What the agent is to do.'),
    command: commandSchema.optional().describe('A shell command to run, in place of a prompt.'),
    verify: z.array(commandSchema).optional().describe('Commands that must pass afterwards.'),
  })
  .describe('Any other field is shown to the agent.');

/** The project's agent of this name, or a new one. */
async function agentFor(
  client: MusterClient,
  projectId: string,
  type: string,
  name?: string,
): Promise<Agent> {
  if (name === undefined) {
    const id = `${slugify(type, 'agent')}-${randomUUID().slice(0, 6)}`;
    return client.createAgent({ projectId, id, role: type, capabilities: [type] });
  }
  const advice = `Name an agent of the project "${projectId}", one of ${ACP_PROFILES.join(', ')}, or "coder:TEMPLATE".`;
  if (!slugSchema.safeParse(name).success) throw MusterError.at('workspace_template', advice);
  try {
    return await client.getAgent({ projectId, agentId: name });
  } catch (error) {
    if (!hasErrorCode(error, 'not_found')) throw error;
    const profile = ACP_PROFILES.find((one) => one === name);
    if (!profile) throw MusterError.at('workspace_template', `${error.message} ${advice}`);
    await client.createAgent({ projectId, id: name, executor: 'acp', profile }).catch(unlessTaken);
    return client.getAgent({ projectId, agentId: name });
  }
}

export const createAgentTask = fleetTool({
  name: 'create_agent_task',
  title: 'Give an agent a task',
  description:
    'Start one task, on an existing agent or a new one. It returns at once: give its cursor to wait_for_events to follow it, and read the result with get_task_history. For several tasks that depend on each other, use submit_plan.',
  effect: 'destroys',
  input: z.strictObject({
    user: textSchema(200).describe(
      'The owner: a Muster project (created if missing) or a Coder user. "me" is the default one.',
    ),
    task_type: textSchema(200).describe('A short label, such as "code-review".'),
    task_parameters: parametersSchema,
    workspace_template: textSchema(200)
      .optional()
      .describe(
        `Who does it: the workspace_name of an agent of the project, a coding agent (${ACP_PROFILES.join(', ')}), or "coder:TEMPLATE" for a new Coder task. Default: a new agent.`,
      ),
    priority: z.enum(TASK_PRIORITIES).default('normal'),
  }),
  output: z.object({ agent: fleetAgentSchema, task_id: z.string(), cursor: z.string() }),
  async call(
    { user, task_type, task_parameters: parameters, workspace_template: template, priority },
    { host },
  ) {
    const type = lineOf(task_type, 200);
    const { prompt, command, verify, ...others } = parameters;
    if (prompt && command) throw MusterError.at('task_parameters', 'Give a prompt or a command, not both.');
    // A long prompt is not repeated.
    const isShort = JSON.stringify(parameters).length < TASK_LIMITS.workShown;
    const brief = writeBrief(type, isShort ? parameters : others);

    // Taken first, since a short task is over before its caller begins to wait.
    const cursor = await cursorOfNow(host);
    const hasOnlyCoder = (await stackIfAny(host)) === undefined;
    const onCoder = ON_CODER.exec(template ?? '')?.groups ?? (hasOnlyCoder ? { template } : undefined);
    if (onCoder) {
      const text = [prompt, writeBrief(type, { ...others, command, verify })].filter(Boolean).join('\n\n');
      const agent = await (await coderOf(host)).createCoderTask({ ...onCoder, user, prompt: text });
      return { agent, task_id: agent.id, cursor };
    }

    if (brief.length > TASK_LIMITS.description) {
      const message = `Apart from the prompt, they may take ${TASK_LIMITS.description} characters as JSON.`;
      throw MusterError.at('task_parameters', message);
    }
    const client = await host.stack();
    const chosen = user === 'me' ? undefined : parseInput(z.object({ user: slugSchema }), { user }).user;
    const projectId = await openProject(client, chosen);
    const agent = await agentFor(client, projectId, type, template);
    const task = await client
      .createTask({
        projectId,
        title: lineOf(prompt || command ? `${type}: ${prompt ?? command}` : type, TITLE),
        description: brief,
        assignedTo: agent.id,
        origin: host.origin,
        ...{ prompt, command, verify, priority },
      })
      .catch(async (error: unknown) => {
        if (template === undefined) await client.removeAgent({ projectId, agentId: agent.id });
        throw error;
      });
    return { agent: await client.getFleetAgent({ agentId: agent.uuid }), task_id: task.id, cursor };
  },
});
