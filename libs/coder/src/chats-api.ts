import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { type ChatMessage, entriesOf, messageSchema } from './chat-messages';
import { CoderError, hasStatus } from './errors';
import type { CoderHttp } from './http';
import { statusOfChat } from './status';
import { orderedTimes, timeSchema } from './times';
import type { CoderApi, CoderLogEntry, CoderTask, NewCoderTask } from './types';

const PAGE_SIZE = 200;
const MOST_PAGES = 10;
const ARCHIVE_ATTEMPTS = 10;
/** A chat has no name, so one is kept in this label. */
const NAME_LABEL = 'muster-name';

const chatSchema = z.object({
  id: z.string(),
  owner_id: z.string(),
  owner_username: z.string().optional(),
  workspace_id: z.string().nullish(),
  title: z.string(),
  status: z.string(),
  // Text at first, and an object later.
  last_error: z
    .union([z.string(), z.object({ message: z.string() }).transform(({ message }) => message)])
    .nullish(),
  last_turn_summary: z.string().nullish(),
  archived: z.boolean().default(false),
  labels: z.record(z.string(), z.string()).nullish(),
  created_at: timeSchema,
  updated_at: timeSchema,
});
const listSchema = z.array(chatSchema);
const messagesSchema = z.object({
  messages: z.array(messageSchema).nullable(),
  has_more: z.boolean().optional(),
});
const userSchema = z.object({ id: z.string(), username: z.string(), organization_ids: z.array(z.string()) });

function contentOf(text: string): object[] {
  return [{ type: 'text', text }];
}

/** A chat's agent makes its own workspace when it needs one, so it can only be asked. */
function templateRequest({ template, preset }: NewCoderTask): string | undefined {
  const withPreset = preset ? ` with the preset "${preset}"` : '';
  return template && `If you need a workspace, create it from the template "${template}"${withPreset}.`;
}

/** Coder's Chats API, whose agent runs in the server. */
export class ChatsApi implements CoderApi {
  static readonly probe = '/chats?limit=1';
  readonly name = 'chats';
  private readonly path: string;

  constructor(
    private readonly http: CoderHttp,
    prefix: string,
  ) {
    this.path = `${prefix}/chats`;
  }

  async list(): Promise<CoderTask[]> {
    // By id: a chat that changes meanwhile moves to another page.
    const chats = new Map<string, CoderTask>();
    for (let page = 0; page < MOST_PAGES; page++) {
      const found = await this.http.get(
        `${this.path}?limit=${PAGE_SIZE}&offset=${page * PAGE_SIZE}`,
        listSchema,
      );
      for (const chat of found) chats.set(chat.id, this.toTask(chat));
      if (found.length < PAGE_SIZE) break;
    }
    return [...chats.values()];
  }

  async get(id: string): Promise<CoderTask> {
    return this.toTask(await this.http.get(`${this.path}/${id}`, chatSchema));
  }

  async find(name: string): Promise<CoderTask | undefined> {
    const label = encodeURIComponent(`${NAME_LABEL}:${name}`);
    const chats = await this.http.get(`${this.path}?label=${label}`, listSchema);
    return chats.map((chat) => this.toTask(chat)).find((chat) => chat.name === name);
  }

  async create(task: NewCoderTask): Promise<CoderTask> {
    const me = await this.http.get('/api/v2/users/me', userSchema);
    if (task.user && !['me', me.id, me.username].includes(task.user))
      throw new CoderError(
        'VALIDATION_ERROR',
        `A Coder chat belongs to the token's user, who is ${me.username}.`,
      );
    const body = {
      organization_id: me.organization_ids[0],
      content: contentOf(task.prompt),
      system_prompt: templateRequest(task),
      labels: task.name ? { [NAME_LABEL]: task.name } : undefined,
      client_type: 'api',
    };
    return this.toTask(await this.http.ask('POST', this.path, chatSchema, body));
  }

  send(id: string, input: string): Promise<{ queued: boolean }> {
    const body = { content: contentOf(input) };
    return this.http.ask('POST', `${this.path}/${id}/messages`, z.object({ queued: z.boolean() }), body);
  }

  // From the newest backwards: not every server knows `after_id`, and it reverses the order where one does.
  async logs(id: string, after: number): Promise<CoderLogEntry[]> {
    const wanted: ChatMessage[] = [];
    for (let page = 0, before = ''; page < MOST_PAGES; page++) {
      const path = `${this.path}/${id}/messages?limit=${PAGE_SIZE}${before}`;
      const { messages, has_more: hasMore } = await this.http.get(path, messagesSchema);
      const newer = (messages ?? []).filter((message) => message.id > after);
      wanted.push(...newer);
      if (!hasMore || newer.length < PAGE_SIZE) break;
      before = `&before_id=${Math.min(...newer.map((message) => message.id))}`;
    }
    return wanted.sort((one, other) => one.id - other.id).flatMap(entriesOf);
  }

  async pause(id: string): Promise<void> {
    if ((await this.get(id)).status === 'busy') await this.http.send('POST', `${this.path}/${id}/interrupt`);
  }

  async resume(id: string): Promise<void> {
    await this.get(id);
  }

  async delete(id: string): Promise<void> {
    const { status, rawStatus } = await this.get(id);
    if (rawStatus === 'archived') return;
    if (status === 'busy') await this.pause(id);
    // Coder refuses to archive a chat until its interruption is through.
    for (let attempt = 1; ; attempt++) {
      try {
        return void (await this.http.send('PATCH', `${this.path}/${id}`, { archived: true }));
      } catch (error) {
        if (!hasStatus(error, 409) || attempt === ARCHIVE_ATTEMPTS) throw error;
        await sleep(attempt * 100);
      }
    }
  }

  private toTask(chat: z.infer<typeof chatSchema>): CoderTask {
    const status = statusOfChat(chat.status, chat.archived);
    return {
      id: chat.id,
      api: this.name,
      name: chat.labels?.[NAME_LABEL] ?? chat.title,
      title: chat.title,
      owner: chat.owner_username || chat.owner_id,
      workspaceId: chat.workspace_id ?? null,
      workspaceName: chat.title,
      template: null,
      status,
      rawStatus: chat.archived ? 'archived' : chat.status,
      message: (status === 'error' ? chat.last_error : chat.last_turn_summary) ?? null,
      prompt: null,
      connected: status !== 'stopped' && status !== 'offline',
      ...orderedTimes(chat.created_at, chat.updated_at, chat.updated_at),
      url: `${this.http.url}/agents/${chat.id}`,
    };
  }
}
