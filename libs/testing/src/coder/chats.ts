import { randomUUID } from 'node:crypto';
import { type Call, type CoderScript, NOT_FOUND, now, refuse, type Reply, USER } from './wire';

const MODEL_CONFIG_ID = '7d0c6f0e-55f1-4a0b-9c59-0e1d2a3b4c06';

/** Coder sends these with a part of any type. */
const EMPTY_PART = {
  text: '',
  mcp_server_config_id: null,
  url: '',
  media_type: '',
  file_id: null,
  file_name: '',
  start_line: 0,
  end_line: 0,
  content: '',
  context_file_path: '',
  context_file_agent_id: null,
  skill_name: '',
};

function textOf({ content }: Call['body']): string {
  return Array.isArray(content) ? content.map((part: { text?: string }) => part.text ?? '').join('') : '';
}

export class StandInChat {
  readonly id = randomUUID();
  readonly createdAt = now();
  updatedAt = now();
  title = 'Tidy up';
  status = 'waiting';
  error: string | undefined;
  archived = false;
  labels: Record<string, string> = {};
  readonly messages: { id: number; chat_id: string; created_at: string; role: string; content: object[] }[] =
    [];
  readonly queue: string[] = [];

  add(role: string, ...parts: object[]): void {
    this.updatedAt = now();
    const content = parts.map((part) => ({ ...EMPTY_PART, ...part }));
    this.messages.push({ id: this.messages.length + 1, chat_id: this.id, created_at: now(), role, content });
  }

  /** Ends the turn. */
  answer(text: string): void {
    this.add('assistant', { type: 'text', text });
    this.status = 'waiting';
  }
}

export class ChatsRoutes {
  readonly chats: StandInChat[] = [];

  constructor(
    private readonly prefix: string,
    private readonly script: CoderScript,
  ) {}

  answer(call: Call): Reply | undefined {
    if (!call.path.startsWith(`${this.prefix}/chats`)) return undefined;
    const [, , id, action = ''] = call.path.slice(this.prefix.length).split('/');
    if (!id) return call.method === 'POST' ? this.create(call.body) : this.list(call.query);
    const chat = this.chats.find((one) => one.id === id);
    if (!chat) return NOT_FOUND;
    const shown = this.show(chat);
    const reply = this.act(chat, `${call.method} ${action}`.trim(), call);
    // An interruption takes a moment: here, until the next request has been answered.
    if (shown.status === 'interrupting') chat.status = 'waiting';
    return reply;
  }

  private act(chat: StandInChat, route: string, { query, body }: Call): Reply | undefined {
    switch (route) {
      case 'GET':
        return { status: 200, body: this.show(chat) };
      case 'GET messages':
        return this.messagesOf(chat, query);
      case 'POST messages':
        return this.send(chat, textOf(body));
      case 'POST interrupt':
        if (chat.status === 'running') chat.status = 'interrupting';
        return { status: 200, body: this.show(chat) };
      case 'PATCH':
        if (body.archived === chat.archived) return refuse(400, 'The chat is so already.');
        if (!['waiting', 'error'].includes(chat.status))
          return refuse(409, 'An active chat cannot be archived.');
        chat.archived = body.archived === true;
        return { status: 204 };
      default:
        return undefined;
    }
  }

  private list(query: URLSearchParams): Reply {
    const [key = '', value] = query.get('label')?.split(':') ?? [];
    const offset = Number(query.get('offset'));
    const chats = this.chats
      .filter((chat) => !chat.archived && chat.labels[key] === value)
      .slice(offset, offset + (Number(query.get('limit')) || 50));
    return { status: 200, body: chats.map((chat) => this.show(chat)) };
  }

  private create(body: Call['body']): Reply {
    if (!body.organization_id) return refuse(400, 'The organization is missing.');
    if (body.organization_id !== USER.organization_ids[0]) return refuse(403, 'Not a member.');
    const input = textOf(body);
    if (input === '') return refuse(400, 'The content is missing.');
    const chat = Object.assign(new StandInChat(), { title: input.slice(0, 40), labels: body.labels ?? {} });
    this.chats.push(chat);
    this.takeTurn(chat, input);
    return { status: 201, body: this.show(chat) };
  }

  private send(chat: StandInChat, input: string): Reply {
    if (chat.archived) return refuse(400, 'The chat is archived.');
    if (input === '') return refuse(400, 'The content is missing.');
    if (chat.status === 'running') {
      chat.queue.push(input);
      return { status: 200, body: { queued: true } };
    }
    return { status: 200, body: { message: this.takeTurn(chat, input), queued: false } };
  }

  private takeTurn(chat: StandInChat, input: string): object | undefined {
    chat.add('user', { type: 'text', text: input });
    const message = chat.messages.at(-1);
    chat.status = 'running';
    const answer = this.script(input);
    if (answer instanceof Error) Object.assign(chat, { status: 'error', error: answer.message });
    else if (answer !== undefined) chat.answer(answer);
    return message;
  }

  private messagesOf(chat: StandInChat, query: URLSearchParams): Reply {
    const limit = Number(query.get('limit') ?? 50);
    if (limit < 1 || limit > 200) return refuse(400, 'The limit is 1 to 200.');
    const before = Number(query.get('before_id')) || Infinity;
    const older = chat.messages.filter(({ id }) => id < before).reverse();
    const body = { messages: older.slice(0, limit), queued_messages: [], has_more: older.length > limit };
    return { status: 200, body };
  }

  private show(chat: StandInChat): { status: string } & Record<string, unknown> {
    return {
      id: chat.id,
      organization_id: USER.organization_ids[0],
      owner_id: USER.id,
      owner_username: USER.username,
      last_model_config_id: MODEL_CONFIG_ID,
      title: chat.title,
      status: chat.status,
      ...(chat.error && { last_error: { message: chat.error, retryable: false } }),
      last_turn_summary: null,
      summary: null,
      created_at: chat.createdAt,
      updated_at: chat.updatedAt,
      archived: chat.archived,
      shared: false,
      pin_order: 0,
      mcp_server_ids: [],
      labels: chat.labels,
      has_unread: false,
      client_type: 'api',
      children: [],
    };
  }
}
