import { randomUUID } from 'node:crypto';
import {
  type Call,
  type CoderScript,
  NOT_FOUND,
  now,
  PRESET,
  refuse,
  type Reply,
  TEMPLATE,
  USER,
} from './wire';

/** Up to Coder 2.27; from then until the API left `/api/experimental`; and after that. */
export type TasksGeneration = 'early' | 'middle' | 'stable';

const WORKSPACE_STATUSES: Record<string, string> = {
  pending: 'pending',
  initializing: 'starting',
  active: 'running',
  paused: 'stopped',
  error: 'failed',
};

export class StandInTask {
  readonly id = randomUUID();
  readonly workspaceId = randomUUID();
  readonly createdAt = now();
  name = `task-${this.id.slice(0, 8)}`;
  title = '';
  prompt = 'Tidy up';
  /** In the words of the later generations. */
  status = 'active';
  state: string | undefined;
  message = '';
  reportedAt = now();
  readonly logs: { id: number; content: string; type: string; time: string }[] = [];

  log(type: 'input' | 'output', content: string): void {
    this.logs.push({ id: this.logs.length, content, type, time: now() });
  }

  report(state: string, message = ''): void {
    Object.assign(this, { state, message, reportedAt: now() });
  }

  /** Ends the turn. The agent's message is its screen, which is rewritten in place. */
  answer(text: string): void {
    if (this.logs.at(-1)?.type === 'output') this.logs.pop();
    this.log('output', text);
    this.report('idle');
  }
}

export class TasksRoutes {
  readonly tasks: StandInTask[] = [];
  readonly prefix: string;

  constructor(
    private readonly generation: TasksGeneration,
    private readonly script: CoderScript,
  ) {
    this.prefix = `/api/${generation === 'stable' ? 'v2' : 'experimental'}/tasks`;
  }

  answer({ method, path, body }: Call): Reply | undefined {
    const built = this.tasks.find((task) => path === `/api/v2/workspaces/${this.workspaceOf(task)}/builds`);
    if (built && method === 'POST') return { status: 201, body: this.build(built, body.transition) };
    if (!path.startsWith(this.prefix)) return undefined;
    const [user, id, action = ''] = path.slice(this.prefix.length + 1).split('/');
    if (!user) return { status: 200, body: { tasks: this.tasks.map(this.show), count: this.tasks.length } };
    if (!['me', USER.id, USER.username].includes(user)) return NOT_FOUND;
    if (!id) return method === 'POST' ? this.create(body) : undefined;
    const task = this.tasks.find((one) => one.id === id);
    return task ? this.act(task, `${method} ${action}`.trim(), body) : NOT_FOUND;
  }

  private act(task: StandInTask, route: string, body: Call['body']): Reply | undefined {
    if (route === 'GET') {
      const shown = this.show(task);
      // A workspace comes up once it has been seen starting.
      if (task.status === 'initializing') this.start(task);
      return { status: 200, body: shown };
    }
    if (route === 'DELETE') {
      this.tasks.splice(this.tasks.indexOf(task), 1);
      return { status: 202 };
    }
    if (route === 'POST send') return this.send(task, body.input);
    if (route === 'GET logs') return this.logsOf(task);
    if (this.generation !== 'stable' || !['POST pause', 'POST resume'].includes(route)) return undefined;
    if (route === 'POST resume' && task.status === 'active') return refuse(409, 'It is running already.');
    const build = this.build(task, route === 'POST pause' ? 'stop' : 'start');
    return { status: 202, body: { workspace_build: build } };
  }

  private create({ name, input, display_name: title = '', ...ids }: Call['body']): Reply {
    if (ids.template_version_id !== TEMPLATE.active_version_id)
      return refuse(this.generation === 'early' ? 404 : 400, 'No such template version.');
    if ((ids.template_version_preset_id ?? PRESET.ID) !== PRESET.ID) return refuse(400, 'No such preset.');
    if (name && !/^(?=.{1,32}$)[a-z0-9]+(-[a-z0-9]+)*$/i.test(String(name))) return refuse(400, 'Bad name.');
    if (Buffer.byteLength(String(title)) > 64) return refuse(400, 'The display name is too long.');
    if (this.tasks.some((task) => task.name === name)) return refuse(409, 'The name is in use.');
    const task = new StandInTask();
    this.tasks.push(
      Object.assign(task, { name: name ?? task.name, title, prompt: input, status: 'initializing' }),
    );
    return { status: 201, body: this.show(task) };
  }

  private start(task: StandInTask): void {
    task.status = 'active';
    if (task.logs.length > 0) return task.report('idle');
    task.log('output', 'Welcome');
    this.takeTurn(task, task.prompt);
  }

  private takeTurn(task: StandInTask, input: string): void {
    task.log('input', input);
    task.log('output', 'Thinking…');
    task.report('working', 'Reading the code');
    const answer = this.script(input);
    if (answer instanceof Error) task.report('failure', answer.message);
    else if (answer !== undefined) task.answer(answer);
  }

  private send(task: StandInTask, input: unknown): Reply {
    if (typeof input !== 'string' || input === '') return refuse(400, 'The input is missing.');
    const mayComeUp = ['pending', 'initializing', 'paused'].includes(task.status);
    if (task.status !== 'active')
      return refuse(mayComeUp && this.generation === 'stable' ? 409 : 400, `The task is ${task.status}.`);
    if (task.state === 'working') return refuse(502, 'The app is not ready for input.', 'Status: running');
    this.takeTurn(task, input);
    return { status: 204 };
  }

  private logsOf({ status, logs }: StandInTask): Reply {
    if (status === 'active') return { status: 200, body: { logs } };
    if (this.generation !== 'stable') return refuse(400, `The task is ${status}.`);
    if (status === 'error' || status === 'unknown') return refuse(409, `The task is ${status}.`);
    return { status: 200, body: { logs, snapshot: true, ...(logs.length > 0 && { snapshot_at: now() }) } };
  }

  private build(task: StandInTask, transition: unknown): object {
    task.status = transition === 'stop' ? 'paused' : 'initializing';
    return { id: randomUUID(), transition };
  }

  private workspaceOf(task: StandInTask): string {
    return this.generation === 'early' ? task.id : task.workspaceId;
  }

  private readonly show = (task: StandInTask): object => {
    const isUp = task.status === 'active';
    const workspaceStatus = WORKSPACE_STATUSES[task.status] ?? task.status;
    const isStarting = this.generation === 'stable' && task.status === 'initializing';
    const [state, message] = isStarting ? ['working', 'Workspace is starting'] : [task.state, task.message];
    const early = {
      id: task.id,
      organization_id: USER.organization_ids[0],
      owner_id: USER.id,
      owner_name: USER.username,
      name: task.name,
      template_id: TEMPLATE.id,
      template_name: TEMPLATE.name,
      template_display_name: TEMPLATE.display_name,
      template_icon: TEMPLATE.icon,
      workspace_id: this.workspaceOf(task),
      workspace_agent_id: isUp ? task.workspaceId : null,
      workspace_agent_lifecycle: isUp ? 'ready' : null,
      workspace_agent_health: isUp ? { healthy: true } : null,
      initial_prompt: task.prompt,
      status: workspaceStatus,
      current_state: state ? { timestamp: task.reportedAt, state, message, uri: '' } : null,
      created_at: task.createdAt,
      updated_at: task.createdAt,
    };
    if (this.generation === 'early') return early;
    return {
      ...early,
      status: task.status,
      template_version_id: TEMPLATE.active_version_id,
      workspace_name: task.name,
      workspace_status: workspaceStatus,
      workspace_build_number: 1,
      workspace_app_id: isUp ? task.workspaceId : null,
      ...(this.generation === 'stable' && { display_name: task.title || task.name }),
    };
  };
}
