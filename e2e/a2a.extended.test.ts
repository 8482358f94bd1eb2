import { SendMessageRequest, TaskState } from '@a2a-js/sdk';
import { ClientFactory, DefaultAgentCardResolver, JsonRpcTransportFactory } from '@a2a-js/sdk/client';
import {
  type CoderStandIn,
  eventually,
  Sandbox,
  startCoderStandIn,
  startStack,
  type TestStack,
} from '@muster/testing';
import { randomUUID } from 'node:crypto';

const LONG_ANSWER = 'A long answer. '.repeat(1000).trim();
const projectId = 'shop';
const sandbox = new Sandbox();
let stack: TestStack;
let coder: CoderStandIn;
let partner: string;

const urlOf = (agent = 'helper') => `${stack.connection.url}/a2a/${projectId}/${agent}/`;
const tokenFor = async (name: string, role, projects?) =>
  (await stack.client.createToken({ name, role, projects })).token;

function clientWith(token: string) {
  const fetchImpl = (url, init) =>
    fetch(url, { ...init, headers: { ...init?.headers, authorization: `Bearer ${token}` } });
  return new ClientFactory({
    transports: [new JsonRpcTransportFactory({ fetchImpl })],
    cardResolver: new DefaultAgentCardResolver({ fetchImpl }),
  }).createFromUrl(urlOf());
}

function message(text: string, fields = {}, configuration = {}) {
  const message = { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text }], ...fields };
  return SendMessageRequest.fromJSON({ message, configuration });
}

async function call(url: string, token: string, method?: string, params = {}) {
  const response = await fetch(url, {
    method: method ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: method && JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }),
  });
  return { status: response.status, ...(await response.json()) };
}

const answerOf = (task) => task.artifacts[0].parts[0].content.value;

const atWork = (prompt: string) =>
  eventually(() => {
    const task = coder.tasks.find((one) => one.prompt === prompt);
    expect(task?.state).toBe('working');
    return task;
  });

// The agent works in Coder, so this also takes the coder executor through a whole stack.
beforeAll(async () => {
  const answers = { Hang: undefined, Linger: undefined, 'Stream it': undefined, Long: LONG_ANSWER };
  coder = await startCoderStandIn({
    tasks: 'stable',
    script: (input) => (input in answers ? answers[input] : `Done: ${input}`),
  });
  stack = await startStack(sandbox, ['--slots', '8'], coder.env);
  await stack.client.createProject({ id: projectId, name: 'Shop' });
  const acpConfig = {
    displayName: 'The Helper',
    capabilities: ['Code review'],
    inputModes: ['text', 'json'],
  };
  const agent = { projectId, coder: { template: 'claude', keep: true } };
  await stack.client.createAgent({ ...agent, id: 'helper', visibility: 'external', acpConfig });
  await stack.client.createAgent({ ...agent, id: 'insider', acpConfig });
  partner = await tokenFor('partner', 'operator', [projectId]);
});

afterAll(async () => {
  await stack?.stop();
  await coder?.close();
  sandbox.remove();
});

it.concurrent('lets the official client complete a task, and go on in its context', async () => {
  const client = await clientWith(partner);
  expect(await client.getAgentCard()).toMatchObject({ name: 'The Helper', skills: [{ id: 'code-review' }] });
  const request = message('Review it', { contextId: 'ticket-7' });
  const first = await client.sendMessage(request);
  expect([first.status.state, answerOf(first)]).toEqual([TaskState.TASK_STATE_COMPLETED, 'Done: Review it']);
  expect(await client.sendMessage(request)).toEqual(first);
  expect(await client.getTask({ id: first.id })).toEqual(first);
  await expect(client.cancelTask({ id: first.id })).rejects.toMatchObject({ name: 'TaskNotCancelableError' });
  await expect(client.sendMessage(message('More', { taskId: first.id }))).rejects.toThrow('has ended');

  const second = await client.sendMessage(message('Long', { contextId: 'ticket-7' }));
  expect(answerOf(second).trim()).toBe(LONG_ANSWER);
  expect(await stack.client.getRun({ projectId, runId: second.id })).toMatchObject({ resumedFrom: first.id });
  const { result } = await call(urlOf(), partner, 'ListTasks', { contextId: 'ticket-7', pageSize: 1 });
  expect(result).toMatchObject({
    tasks: [{ id: second.id }],
    totalSize: 2,
    nextPageToken: expect.stringMatching(/./),
  });

  const { items } = await stack.client.listAuditEntries({ actor: 'partner', action: 'a2aSendMessage' });
  expect(items).toContainEqual(expect.objectContaining({ outcome: 'ok', createdId: first.id, projectId }));
});

it.concurrent('streams a task, and passes it a message meanwhile', async () => {
  const client = await clientWith(partner);
  const events = [];
  for await (const { payload } of client.sendMessageStream(message('Stream it'))) {
    events.push(payload);
    if (payload.$case !== 'task') continue;
    await client.sendMessage(
      message('And test it', { taskId: payload.value.id }, { returnImmediately: true }),
    );
    (await atWork('Stream it')).answer('Done: Stream it');
  }
  const [answer, end] = events.slice(-2).map(({ value }) => value);
  expect(answer).toMatchObject({ lastChunk: true, append: false });
  expect(answer.artifact.parts[0].content.value).toContain('And test it');
  expect(end.status.state).toBe(TaskState.TASK_STATE_COMPLETED);
  expect(JSON.stringify(events.slice(1, -2))).toContain('Done: Stream it');
});

it.concurrent('cancels a task, ends its stream, and hides it from another token', async () => {
  const client = await clientWith(partner);
  const { id } = await client.sendMessage(message('Hang', {}, { returnImmediately: true }));
  const stream = client.resubscribeTask({ id });
  await stream.next();
  const task = await atWork('Hang');
  expect((await call(urlOf(), stack.connection.token, 'CancelTask', { id })).error.code).toBe(-32001);
  await client.cancelTask({ id });
  let last;
  for await (last of stream);
  expect(last.payload.value.status.state).toBe(TaskState.TASK_STATE_CANCELED);
  expect(task.status).toBe('paused');
});

it.concurrent('speaks A2A 0.3 too', async () => {
  const card = await call(`${urlOf()}.well-known/agent-card.json`, partner);
  expect(card).toMatchObject({ protocolVersion: '0.3.0', url: urlOf() });
  const message = {
    kind: 'message',
    messageId: 'old',
    role: 'user',
    parts: [{ kind: 'data', data: { pr: 7 } }],
  };
  const { result } = await call(card.url, partner, 'message/send', {
    message,
    configuration: { blocking: true },
  });
  expect(result).toMatchObject({ kind: 'task', status: { state: 'completed' } });
  expect(result.artifacts[0].parts[0].text).toContain('"pr": 7');
  expect((await call(card.url, partner, 'tasks/get', { id: 'none' })).error.code).toBe(-32001);
});

it.concurrent('ends a stream when its token is revoked', async () => {
  const client = await clientWith(await tokenFor('leaver', 'operator'));
  const stream = client.sendMessageStream(message('Linger'));
  await stream.next();
  await stack.client.revokeToken({ name: 'leaver' });
  const drain = async () => {
    while (!(await stream.next()).done);
  };
  await expect(drain()).rejects.toThrow();
});

it('answers for an agent that is not external as for one that does not exist', async () => {
  for (const [path, method] of [['.well-known/agent-card.json'], ['', 'SendMessage'], ['', 'GetTask']]) {
    const hidden = await call(urlOf('insider') + path, partner, method);
    expect(hidden.status).toBe(404);
    expect(await call(urlOf('nobody') + path, partner, method)).toEqual(hidden);
  }
});

it("holds a caller to its token's role and projects", async () => {
  const send = async (token: string) => (await call(urlOf(), token, 'SendMessage')).status;
  const viewer = await tokenFor('onlooker', 'viewer');
  await stack.client.createProject({ id: 'other', name: 'Other' });
  expect([
    await send('wrong'),
    await send(viewer),
    await send(await tokenFor('outsider', 'operator', ['other'])),
  ]).toEqual([401, 403, 403]);
  expect((await call(urlOf(), viewer, 'ListTasks')).result.tasks).toEqual([]);
  expect((await stack.client.listAuditEntries({ actor: 'onlooker' })).items).toMatchObject([
    { outcome: 'forbidden' },
  ]);
});

it.each([
  [{ parts: [] }, -32602],
  [{ messageId: '' }, -32602],
  [{ contextId: 'a\0b' }, -32602],
  [{ taskId: 'none' }, -32001],
  [{ parts: [{ url: 'file:///notes.txt' }] }, -32005],
  [{ parts: [{ raw: 'AAAA', mediaType: 'image/png' }] }, -32005],
])('refuses a message with %j', async (fields, code) => {
  const params = SendMessageRequest.toJSON(message('Hello', fields));
  for (const method of ['SendMessage', 'SendStreamingMessage'])
    expect((await call(urlOf(), partner, method, params)).error.code).toBe(code);
});

it("keeps Coder's token from a command", async () => {
  const { id: runId } = await stack.client.createRun({
    projectId,
    command: 'echo "token: ${CODER_SESSION_TOKEN-none}"',
  });
  await eventually(async () =>
    expect((await stack.client.getRun({ projectId, runId })).result.summary).toContain('token: none'),
  );
});
