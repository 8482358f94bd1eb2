import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ResourceUpdatedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import {
  type CoderStandIn,
  eventually,
  type ModelServer,
  MUSTER_BIN,
  Sandbox,
  startCoderStandIn,
  startModelServer,
  startStack,
  type TestStack,
} from '@muster/testing';

const projectId = 'shop';
const sandbox = new Sandbox();
const clients: Client[] = [];
let stack: TestStack;
let coder: CoderStandIn;
let model: ModelServer;
let call;

async function connect(transport) {
  const client = new Client({ name: 'test', version: '1' });
  clients.push(client);
  await client.connect(transport);
  await client.listTools();
  const call = async (name: string, input = {}) =>
    (await client.callTool({ name, arguments: input })).structuredContent;
  const read = async (uri: string) => JSON.parse((await client.readResource({ uri })).contents[0].text);
  return Object.assign(call, { client, read });
}
const overHttp = (token = stack.connection.token) =>
  connect(
    new StreamableHTTPClientTransport(new URL(`${stack.connection.url}/mcp`), {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
    }),
  );
const overStdio = (box: Sandbox, env = {}) =>
  connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [MUSTER_BIN, 'mcp'],
      cwd: box.work,
      env: { ...box.env, ...env },
      stderr: 'ignore',
    }),
  );

const hire = async (id: string, fields = {}) =>
  (await stack.client.createAgent({ projectId, id, provider: 'anthropic', model: 'scripted', ...fields }))
    .uuid;
const assign = (workspace_template: string | undefined, task_parameters: object) =>
  call('create_agent_task', { user: projectId, task_type: 'chore', workspace_template, task_parameters });
const shows = (agent_id: string, fields: object) =>
  eventually(async () => expect((await call('get_agent_details', { agent_id })).agent).toMatchObject(fields));
const statusOf = async (taskId: string) => (await stack.client.getTask({ projectId, taskId })).status;
const refusal = (error_code: string) => ({ success: false, error_code });

beforeAll(async () => {
  coder = await startCoderStandIn({
    tasks: 'stable',
    script: (input) => (input === 'Hang' ? undefined : 'Done.'),
  });
  model = await startModelServer(() => ({ text: 'hello' }));
  stack = await startStack(sandbox, [], { ...coder.env, ...model.env });
  await stack.client.createProject({ id: projectId, name: 'Shop' });
  call = await overHttp();
});
afterAll(async () => {
  await Promise.all(clients.map((client) => client.close()));
  await stack.stop();
  await Promise.all([coder.close(), model.close()]);
  sandbox.remove();
});

test("a new agent's command is in its events, history and log, though it ended before the wait", async () => {
  const { agent, task_id, cursor } = await assign(undefined, { command: 'echo pineapple' });
  const agent_id = agent.id;
  await eventually(async () => expect(await statusOf(task_id)).toBe('completed'));
  await eventually(async () =>
    expect((await call('wait_for_events', { cursor, wait_seconds: 0 })).events).toContainEqual(
      expect.objectContaining({ event_type: 'task_completion', agent_id, task_id }),
    ),
  );
  expect((await call('get_task_history', { agent_id })).tasks).toMatchObject([
    { task_id, status: 'completed' },
  ]);
  await eventually(async () => {
    expect(JSON.stringify(await call('get_agent_logs', { agent_id }))).toContain('"message":"pineapple"');
    expect((await call('search_history', { query: 'pineapple' })).matches).not.toEqual([]);
  });
});

test("a plan's default agent is not given its commands", async () => {
  const agent_id = await hire('usual');
  const plan = { defaults: { agent: 'usual' }, tasks: [{ id: 'a', command: 'true' }] };
  const { plan_id } = (await call('submit_plan', { plan, project: projectId })).plan;
  expect((await call('follow_plan', { plan_id })).plan.status).toBe('completed');
  expect((await call('get_task_history', { agent_id })).tasks).toEqual([]);
});

test('work that fails its check is a failure of the agent, until that is started again', async () => {
  const agent_id = await hire('hasty');
  const plan = { tasks: [{ id: 'a', agent: 'hasty', prompt: 'Try.', verify: ['false'], retries: 1 }] };
  const { plan_id } = (await call('submit_plan', { plan, project: projectId })).plan;
  expect((await call('follow_plan', { plan_id })).plan.status).toBe('failed');
  await shows(agent_id, {
    status: 'error',
    performance_metrics: { tasks_failed: 2, task_completion_rate: 0 },
  });
  const failed = { status: 'failed', error_message: expect.any(String) };
  expect((await call('get_task_history', { agent_id })).tasks).toMatchObject([failed, failed]);
  expect((await sandbox.muster(['fleet', '--status', 'error'])).stdout).toMatch(/hasty +shop +error +0% /);
  await call('start_agent', { agent_id });
  await shows(agent_id, { status: 'idle' });
});

test('an agent takes input, and a cancelled task is no failure', async () => {
  const agent_id = await hire('ada');
  await call('stop_agent', { agent_id });
  expect((await call('send_agent_input', { agent_id, input: 'Hi.' })).message).toContain('stopped');
  await call('start_agent', { agent_id });
  await shows(agent_id, { status: 'idle', performance_metrics: { tasks_completed: 1 } });
  expect(await call('send_agent_input', { agent_id, input: '{', input_type: 'json' })).toMatchObject(
    refusal('VALIDATION_ERROR'),
  );
  await call('send_agent_input', { agent_id, input: 'sleep 600', input_type: 'command' });
  await shows(agent_id, { status: 'busy' });
  const [{ task_id }] = (await call('get_task_history', { agent_id })).tasks;
  expect(await call('cancel_task', { task_id })).toMatchObject({ success: true });
  await shows(agent_id, { status: 'idle', performance_metrics: { tasks_failed: 0 } });
});

test('a forced delete cancels work, but not if the delete is refused', async () => {
  const agent_id = await hire('boss');
  const report = await hire('aide', { reportsTo: 'boss' });
  const { task_id } = await assign('boss', { command: 'sleep 600' });
  await eventually(async () => expect(await statusOf(task_id)).toBe('in-progress'));
  expect((await call('delete_agent', { agent_id })).error).toContain('has work');
  expect((await call('delete_agent', { agent_id, force: true })).error).toContain('reports to');
  await call('delete_agent', { agent_id: report });
  expect(await statusOf(task_id)).toBe('in-progress');
  expect(await call('delete_agent', { agent_id, force: true })).toMatchObject({ success: true });
  await eventually(async () => {
    expect(await statusOf(task_id)).toBe('cancelled');
    expect((await stack.client.listRuns({ projectId, taskId: task_id })).items).toMatchObject([
      { status: 'cancelled' },
    ]);
  });
});

test('a plan is listed, steered and read, but not with the token of another project', async () => {
  const agent_id = await hire('private');
  const tasks = [
    { id: 'a', command: 'echo mango' },
    { id: 'b', command: 'true', dependsOn: ['a'], approval: 'before' },
  ];
  const { plan_id } = (await call('submit_plan', { plan: { tasks }, project: projectId })).plan;
  const { plan, approvals } = await call('follow_plan', { plan_id });
  const { run_id } = plan.tasks.find(({ key }) => key === 'a');
  const [{ approval_id, task_id }] = approvals;
  expect((await call('list_approvals')).approvals).toEqual(approvals);
  expect((await call('list_plans', { status: 'running' })).plans).toMatchObject([{ plan_id }]);
  const uris = [`muster://plans/${plan_id}`, `muster://runs/${run_id}`, `muster://agents/${agent_id}`];
  expect(await Promise.all(uris.map(call.read))).toMatchObject([
    { plan: { plan_id } },
    { run: { run_id } },
    { agent: { id: agent_id } },
  ]);

  await stack.client.createProject({ id: 'other', name: 'Other' });
  const { token } = await stack.client.createToken({ name: 'other', role: 'operator', projects: ['other'] });
  const outsider = await overHttp(token);
  const onCoder = coder.addTask({ state: 'idle' });
  const task = { task_type: 'chore', task_parameters: { prompt: 'Go.' } };
  for (const id of [agent_id, onCoder.id]) {
    for (const tool of [
      'get_agent_details',
      'get_agent_logs',
      'get_task_history',
      'stop_agent',
      'delete_agent',
    ])
      expect(await outsider(tool, { agent_id: id })).toMatchObject(refusal('AGENT_NOT_FOUND'));
  }
  for (const [tool, input, code] of [
    ['follow_plan', { plan_id }, 'VALIDATION_ERROR'],
    ['control_plan', { plan_id, action: 'cancel' }, 'VALIDATION_ERROR'],
    ['get_run', { run_id }, 'VALIDATION_ERROR'],
    ['cancel_task', { task_id }, 'VALIDATION_ERROR'],
    ['cancel_task', { task_id: onCoder.id }, 'VALIDATION_ERROR'],
    ['answer_approval', { approval_id, decision: 'approve' }, 'VALIDATION_ERROR'],
    ['submit_plan', { plan: { tasks }, project: projectId }, 'AUTHENTICATION_FAILED'],
    ['create_agent_task', { ...task, user: projectId }, 'AUTHENTICATION_FAILED'],
    [
      'create_agent_task',
      { ...task, user: 'me', workspace_template: 'coder:claude' },
      'AUTHENTICATION_FAILED',
    ],
  ])
    expect([tool, await outsider(tool, input)]).toMatchObject([tool, refusal(code)]);
  for (const uri of uris) await expect(outsider.read(uri)).rejects.toMatchObject({ code: -32002 });
  expect({
    ...(await outsider('list_agents')),
    ...(await outsider('list_plans')),
    ...(await outsider('list_approvals')),
    ...(await outsider('search_history', { query: 'mango' })),
    ...(await outsider.read('muster://runs')),
  }).toMatchObject({ agents: [], plans: [], approvals: [], matches: [], runs: [] });
  const past = await outsider('wait_for_events', { cursor: '0', wait_seconds: 0 });
  expect(JSON.stringify(past)).not.toContain(projectId);

  for (const [action, status] of [
    ['pause', 'paused'],
    ['resume', 'running'],
    ['cancel', 'cancelled'],
    ['retry', 'running'],
  ]) {
    await call('control_plan', { plan_id, action });
    await eventually(async () => expect((await call.read(uris[0])).plan.status).toBe(status));
  }
  await call('control_plan', { plan_id, action: 'cancel' });
});

test.each([
  ['through the stack', () => overHttp()],
  ['with no stack', () => overStdio(sandbox, { ...coder.env, MUSTER_HOME: sandbox.folder('no-stack') })],
])('a Coder task is created, followed, steered and deleted %s', async (_name, open) => {
  const call = await open();
  const asked = { task_type: 'review', task_parameters: { prompt: 'Review.', pr: 7 } };
  const created = await call('create_agent_task', {
    ...asked,
    user: 'me',
    workspace_template: 'coder:claude',
  });
  const agent_id = created.agent.id;
  // The stand-in's workspace comes up once it has been read.
  await eventually(async () =>
    expect((await call('get_agent_details', { agent_id })).agent.status).toBe('idle'),
  );
  const completion = expect.objectContaining({ event_type: 'task_completion', agent_id });
  const nextOfCoder = async (cursor: string) => {
    for (;;) {
      const answer = await call('wait_for_events', { cursor, wait_seconds: 20 });
      if (answer.events.length === 0 || answer.events.some(({ metadata }) => metadata.source === 'coder'))
        return answer;
      cursor = answer.cursor;
    }
  };
  const first = await nextOfCoder(created.cursor);
  expect(first.events).toContainEqual(completion);
  expect(
    (await call('wait_for_events', { cursor: first.cursor, wait_seconds: 1.5 })).events,
  ).not.toContainEqual(completion);

  await call('send_agent_input', { agent_id, input: 'Hang' });
  expect(await call('send_agent_input', { agent_id, input: 'More' })).toMatchObject({
    ...refusal('CODER_API_ERROR'),
    details: { busy: true },
  });
  const { tasks } = await call('get_task_history', { agent_id });
  expect(tasks).toMatchObject([{ status: 'executing' }, { task_type: 'review', status: 'completed' }]);
  expect(JSON.stringify(await call('get_agent_logs', { agent_id }))).toContain('Done.');
  expect((await call('cancel_task', { task_id: created.task_id })).error).toContain('not under way');
  await call('cancel_task', { task_id: tasks[0].task_id });
  expect((await call('get_agent_details', { agent_id })).agent.status).toBe('stopped');
  expect(await call('start_agent', { agent_id })).toMatchObject({ success: true });
  expect(await call('delete_agent', { agent_id, force: true })).toMatchObject({ success: true });
  expect(await call('get_agent_logs', { agent_id })).toMatchObject(refusal('AGENT_NOT_FOUND'));
});

test('many who ask for the status at once cost Coder few requests', async () => {
  const before = coder.calls.length;
  await Promise.all(Array.from({ length: 50 }, () => stack.client.getFleet({ limit: 0 })));
  expect(coder.calls.length - before).toBeLessThan(15);
});

test('list_agents pages', async () => {
  await Promise.all(
    Array.from({ length: 60 }, (_, index) => hire(`crowd-${index}`, { capabilities: ['crowd'] })),
  );
  const { agents, next_cursor: cursor } = await call('list_agents', { filter_capability: 'crowd' });
  const rest = await call('list_agents', { filter_capability: 'crowd', cursor });
  expect([agents.length, rest.agents.length, rest.next_cursor]).toEqual([50, 10, undefined]);
});

test('muster mcp starts a stack and tells of changes, and its subscription does not undo "muster down"', async () => {
  const box = new Sandbox();
  const call = await overStdio(box);
  try {
    let updates = 0;
    call.client.setNotificationHandler(ResourceUpdatedNotificationSchema, () => void updates++);
    await call.client.subscribeResource({ uri: 'muster://runs' });
    const { plan_id } = (await call('submit_plan', { plan: 'tasks: [{id: a, command: "true"}]' })).plan;
    expect((await call('follow_plan', { plan_id })).plan.status).toBe('completed');
    await eventually(() => expect(updates).toBeGreaterThan(0));
    await call.client.unsubscribeResource({ uri: 'muster://runs' });
    await call.client.subscribeResource({ uri: 'muster://fleet' });
    updates = 0;
    await box.muster(['down']);
    await eventually(() => expect(updates).toBeGreaterThan(0));
    expect(JSON.parse((await box.muster(['status', '--json'])).stdout).state).toBe('stopped');
  } finally {
    await call.client.close();
    await box.muster(['down']);
    box.remove();
  }
});
