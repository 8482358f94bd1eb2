import { createClient } from '@muster/client';
import { eventually, Sandbox, startModelServer, startServers } from '@muster/testing';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';

const projectId = 'shop';
const token = randomBytes(32).toString('hex');
const sandbox = new Sandbox();
const processes = [];
let servers, model, client;
let one: string, another: string, strict: string;

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

async function call(gateway: string, bearer: string, method: string, params: object) {
  const response = await fetch(`${gateway}/a2a/${projectId}/helper/`, {
    method: 'POST',
    headers: { authorization: `Bearer ${bearer}`, 'content-type': 'application/json' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }),
  });
  return { response, ...(await response.json()) };
}

beforeAll(async () => {
  [servers, model] = await Promise.all([startServers(), startModelServer(() => ({ text: 'Looks good.' }))]);
  const key = sandbox.write('key', randomBytes(32).toString('base64'), 0o600);
  const env = { ...servers.env, MUSTER_ADMIN_TOKEN: token, MUSTER_CREDENTIALS_KEY_FILE: key };
  const serve = (name: string, more = {}) =>
    processes.push(sandbox.muster(['serve', name], { env: { ...env, ...more } }));
  async function gateway(more = {}) {
    const port = await freePort();
    serve('gateway', { MUSTER_PORT: String(port), ...more });
    await eventually(async () => expect((await fetch(`http://127.0.0.1:${port}/readyz`)).status).toBe(200));
    return `http://127.0.0.1:${port}`;
  }
  for (const name of ['coordinator', 'dispatcher', 'history', 'scheduler']) serve(name);
  one = await gateway();
  [another, strict] = await Promise.all([gateway(), gateway({ MUSTER_REQUESTS_PER_MINUTE: '2' })]);
  processes.push(sandbox.muster(['runner'], { env: { MUSTER_URL: one, MUSTER_TOKEN: token, ...model.env } }));
  client = createClient({ url: one, token });
  await client.createProject({ id: projectId, name: 'Shop' });
  await client.createAgent({
    projectId,
    id: 'helper',
    visibility: 'external',
    provider: 'anthropic',
    model: 'scripted',
  });
});
afterAll(async () => {
  for (const child of processes) child.kill('SIGKILL');
  await Promise.all(processes);
  await Promise.all([servers.stop(), model.close()]);
  sandbox.remove();
});

it('makes one task of a message that two gateways get at once', async () => {
  const message = { messageId: 'm1', role: 'ROLE_USER', parts: [{ text: 'Review it.' }] };
  const [first, second] = await Promise.all(
    [one, another].map((url) => call(url, token, 'SendMessage', { message })),
  );
  expect(first.result.task.status.state).toBe('TASK_STATE_COMPLETED');
  expect(second.result).toEqual(first.result);
  expect((await client.listRuns({ projectId })).items).toHaveLength(1);
});

it('cancels through one gateway what another has started', async () => {
  await client.stopAgent({ projectId, agentId: 'helper' });
  const message = { messageId: 'm2', role: 'ROLE_USER', parts: [{ text: 'Wait.' }] };
  const sent = await call(one, token, 'SendMessage', { message, configuration: { returnImmediately: true } });
  const { id } = sent.result.task;
  await call(another, token, 'CancelTask', { id });
  expect((await call(one, token, 'GetTask', { id })).result.status.state).toBe('TASK_STATE_CANCELED');
});

it("holds a partner to its token's rate", async () => {
  const partner = await client.createToken({ name: 'partner', role: 'viewer', projects: [projectId] });
  const answers = await Promise.all([1, 2, 3, 4].map(() => call(strict, partner.token, 'ListTasks', {})));
  const refused = answers.map(({ response }) => response).filter(({ status }) => status === 429);
  expect(refused).toHaveLength(2);
  expect(refused[0].headers.get('retry-after')).toMatch(/^\d+$/);
});
