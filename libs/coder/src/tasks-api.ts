import { z } from 'zod';
import { CoderError, hasStatus } from './errors';
import type { CoderHttp } from './http';
import { statusOfTask } from './status';
import { findTemplateIds } from './templates';
import { orderedTimes, timeSchema } from './times';
import type { CoderApi, CoderLogEntry, CoderTask, NewCoderTask } from './types';

const LONGEST_TITLE_BYTES = 64;

const taskSchema = z.object({
  id: z.string(),
  name: z.string(),
  display_name: z.string().optional(),
  owner_name: z.string(),
  template_name: z.string(),
  workspace_id: z.string().nullish(),
  workspace_name: z.string().optional(),
  workspace_agent_lifecycle: z.string().nullish(),
  workspace_agent_health: z.object({ healthy: z.boolean(), reason: z.string().optional() }).nullish(),
  initial_prompt: z.string(),
  status: z.string(),
  current_state: z.object({ timestamp: timeSchema, state: z.string(), message: z.string() }).nullish(),
  created_at: timeSchema,
  updated_at: timeSchema,
});
const listSchema = z.object({ tasks: z.array(taskSchema).nullable() });
const logsSchema = z.object({
  logs: z
    .array(z.object({ id: z.number(), content: z.string(), type: z.string(), time: timeSchema }))
    .nullable(),
});

function cutToBytes(text: string, bytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}

/** Coder's Tasks API, in which each task has a workspace of its own with a coding agent in it. */
export class TasksApi implements CoderApi {
  static readonly probe = '/tasks?q=owner:me';
  readonly name = 'tasks';

  constructor(
    private readonly http: CoderHttp,
    private readonly prefix: string,
  ) {}

  list(): Promise<CoderTask[]> {
    return this.search('');
  }

  async get(id: string): Promise<CoderTask> {
    return this.toTask(await this.http.get(this.pathOf(id), taskSchema));
  }

  // Through the list, since the earliest servers cannot look a name up.
  async find(name: string): Promise<CoderTask | undefined> {
    return (await this.search('?q=owner:me')).find((task) => task.name === name);
  }

  async create(task: NewCoderTask): Promise<CoderTask> {
    const body = {
      ...(await findTemplateIds(this.http, task)),
      input: task.prompt,
      name: task.name,
      display_name: task.title && cutToBytes(task.title, LONGEST_TITLE_BYTES).trim(),
    };
    const path = `${this.prefix}/tasks/${encodeURIComponent(task.user ?? 'me')}`;
    return this.toTask(await this.http.ask('POST', path, taskSchema, body));
  }

  async send(id: string, input: string): Promise<{ queued: boolean }> {
    try {
      await this.http.send('POST', `${this.pathOf(id)}/send`, { input });
      return { queued: false };
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
      throw new CoderError(error.code, error.message, { ...error.details, busy: true });
    }
  }

  async logs(id: string, after: number): Promise<CoderLogEntry[]> {
    const { logs } = await this.http.get(`${this.pathOf(id)}/logs`, logsSchema);
    return (logs ?? [])
      .filter((entry) => entry.id > after)
      .map(({ id, type, content, time }) => ({
        id,
        kind: type === 'input' ? type : 'output',
        text: content,
        time,
      }));
  }

  pause(id: string): Promise<void> {
    return this.build(id, 'pause', 'stop');
  }

  resume(id: string): Promise<void> {
    return this.build(id, 'resume', 'start');
  }

  async delete(id: string): Promise<void> {
    await this.http.send('DELETE', this.pathOf(id));
  }

  /** Servers from before these routes can still stop and start the task's workspace. */
  private async build(id: string, route: string, transition: string): Promise<void> {
    try {
      await this.http.send('POST', `${this.pathOf(id)}/${route}`);
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      const { workspaceId } = await this.get(id);
      if (!workspaceId) throw new CoderError('CODER_API_ERROR', `Coder task ${id} has no workspace yet.`);
      await this.http.send('POST', `/api/v2/workspaces/${workspaceId}/builds`, { transition });
    }
  }

  private async search(query: string): Promise<CoderTask[]> {
    const { tasks } = await this.http.get(`${this.prefix}/tasks${query}`, listSchema);
    return (tasks ?? []).map((task) => this.toTask(task));
  }

  // An id is found whoever owns the task.
  private pathOf(id: string): string {
    return `${this.prefix}/tasks/me/${id}`;
  }

  private toTask(task: z.infer<typeof taskSchema>): CoderTask {
    const { current_state: report, workspace_agent_health: health } = task;
    const status = statusOfTask({
      status: task.status,
      state: report?.state,
      lifecycle: task.workspace_agent_lifecycle,
      healthy: health?.healthy,
    });
    return {
      id: task.id,
      api: this.name,
      name: task.name,
      title: task.display_name || task.name,
      owner: task.owner_name,
      workspaceId: task.workspace_id ?? null,
      workspaceName: task.workspace_name || task.name,
      template: task.template_name,
      status,
      rawStatus: report ? `${task.status}/${report.state}` : task.status,
      message: report?.message || health?.reason || null,
      prompt: task.initial_prompt,
      connected: status !== 'stopped' && health?.healthy === true,
      ...orderedTimes(task.created_at, task.updated_at, report?.timestamp),
      url: `${this.http.url}/tasks/${task.owner_name}/${task.id}`,
    };
  }
}
