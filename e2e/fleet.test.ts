import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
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

let sandbox: Sandbox;
let stack: TestStack;
let coder: CoderStandIn;
let model: ModelServer;
const clients: Client[] = [];

async function connect(transport) {
  const client = new Client({ name: 'test', version: '1' });
  clients.push(client);
  await client.connect(transport);
  // From now on the client holds each result to its tool's output schema.
  await client.listTools();
  return async (name: string, input = {}, onprogress?) =>
    (await client.callTool({ name, arguments: input }, undefined, { onprogress })).structuredContent;
}
const overHttp = (token = stack.connection.token) =>
  connect(
    new StreamableHTTPClientTransport(new URL(`${stack.connection.url}/mcp`), {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
    }),
  );
const overStdio = (env = {}) =>
  connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [MUSTER_BIN, 'mcp'],
      cwd: sandbox.work,
      env: { ...sandbox.env, ...env },
    }),
  );

beforeAll(async () => {
  sandbox = new Sandbox();
  coder = await startCoderStandIn({ tasks: 'stable' });
  coder.addTask({ state: 'working' });
  model = await startModelServer(() => ({ text: 'hello' }));
  stack = await startStack(sandbox, [], { ...coder.env, ...model.env });
});
afterAll(async () => {
  await Promise.all(clients.map((client) => client.close()));
  await stack.stop();
  await coder.close();
  await model.close();
  sandbox.remove();
});

test.each([
  ['HTTP', overHttp],
  ['stdio', overStdio],
])('the SDK client drives a plan through an approval over %s', async (_name, open) => {
  const call = await open();
  const tasks = [
    { id: 'a', command: 'echo one' },
    { id: 'b', command: 'echo two', dependsOn: ['a'], approval: 'before' },
  ];
  const submitted = await call('submit_plan', { plan: { tasks } });
  expect(submitted).toMatchObject({ success: true });
  const { plan_id } = submitted.plan;
  const progress = [];
  const { approvals } = await call('follow_plan', { plan_id }, (notice) => progress.push(notice));
  expect(progress).not.toEqual([]);
  await call('answer_approval', { approval_id: approvals[0].approval_id, decision: 'approve' });
  const { plan } = await call('follow_plan', { plan_id });
  expect(plan).toMatchObject({ status: 'completed', completed_count: 2 });
  expect((await call('get_run', { run_id: plan.tasks[1].run_id })).logs).toContainEqual(
    expect.objectContaining({ level: 'info', message: 'two' }),
  );
});

test('an agent is given a task, measured, stopped and deleted', async () => {
  const call = await overHttp();
  const { cursor } = await call('wait_for_events', { wait_seconds: 0 });
  const asked = {
    task_type: 'greet',
    task_parameters: { prompt: 'Greet.', to: 'all' },
    priority: 'high',
  };
  await stack.client.createProject({ id: 'shop', name: 'Shop' });
  await stack.client.createAgent({
    projectId: 'shop',
    id: 'ada',
    provider: 'anthropic',
    model: 'scripted',
    capabilities: ['greet'],
  });
  const created = await call('create_agent_task', { user: 'shop', workspace_template: 'ada', ...asked });
  expect(created).toMatchObject({ success: true });
  const agent_id = created.agent.id;
  await eventually(async () =>
    expect((await call('wait_for_events', { cursor })).events).toContainEqual(
      expect.objectContaining({ event_type: 'task_completion', agent_id }),
    ),
  );
  expect((await call('get_task_history', { agent_id })).tasks).toMatchObject([
    { ...asked, task_id: created.task_id, status: 'completed' },
  ]);
  expect((await call('get_agent_logs', { agent_id })).logs).toContainEqual(
    expect.objectContaining({ message: 'hello' }),
  );
  await call('stop_agent', { agent_id });
  expect((await call('list_agents', { filter_capability: 'greet' })).agents).toMatchObject([
    { status: 'stopped', performance_metrics: { task_completion_rate: 1 } },
  ]);
  expect(JSON.parse((await sandbox.muster(['fleet', '--json'])).stdout).fleet_status).toMatchObject({
    total_agents: 2,
    agents_busy: 1,
    agents_stopped: 1,
    fleet_utilization: 0.5,
  });
  expect(await call('delete_agent', { agent_id })).toMatchObject({ success: true });
  expect(await call('get_agent_details', { agent_id })).toMatchObject({
    success: false,
    error_code: 'AGENT_NOT_FOUND',
  });
});

test("a token's role and projects limit the tools, and a refusal is audited", async () => {
  const { token } = await stack.client.createToken({ name: 'guest', role: 'viewer', projects: ['default'] });
  const call = await overHttp(token);
  expect((await call('get_fleet_status')).fleet_status).toMatchObject({
    total_agents: 0,
    fleet_utilization: 0,
    healthy_percentage: 1,
  });
  expect(await call('submit_plan', { plan: { tasks: [{ id: 'a', command: 'true' }] } })).toMatchObject({
    error_code: 'AUTHENTICATION_FAILED',
  });
  expect((await stack.client.listAuditEntries({ actor: 'guest' })).items).toMatchObject([
    { action: 'createPlan', outcome: 'forbidden' },
  ]);
});

test('Coder is served with no stack, and its outage is a warning beside one', async () => {
  const call = await overStdio({ ...coder.env, MUSTER_HOME: sandbox.folder('no-stack') });
  expect((await call('list_agents')).agents).toMatchObject([{ user: 'alice', status: 'busy' }]);
  expect(await call('list_agents', { unknown: 1 })).toMatchObject({ error_code: 'VALIDATION_ERROR' });
  await coder.close();
  expect((await stack.client.getFleet()).warnings).toEqual([expect.stringContaining('Coder')]);
});
