import { type CoderStandIn, type CoderStandInOptions, startCoderStandIn } from '@muster/testing';
import fc from 'fast-check';
import { randomUUID } from 'node:crypto';
import { coderSettingsFrom, nameForSession, openCoder, sessionOfName } from '.';
import { statusOfChat, statusOfTask } from './status';

let server: CoderStandIn;
afterEach(() => server?.close());

async function open(options: CoderStandInOptions) {
  server = await startCoderStandIn(options);
  return openCoder(server);
}
const script = (input: string) => (input === 'Hang' ? undefined : `Done: ${input}`);

describe.each(['early', 'middle', 'stable'] as const)('the %s Tasks API', (tasks) => {
  it('takes a task from creation to deletion', async () => {
    const coder = await open({ tasks, script });
    expect(await coder.apis()).toEqual(['tasks']);
    const task = await coder.create({ prompt: 'Go', name: 'one', title: 'é'.repeat(50), preset: 'large' });
    expect(task).toMatchObject({ status: 'offline', owner: 'alice', workspaceName: 'one', connected: false });
    await coder.get(task.id);
    expect(await coder.find('one')).toMatchObject({ id: task.id, status: 'idle', connected: true });
    expect(task.createdAt).toMatch(/\.\d{3}Z$/);

    await coder.send(task.id, 'Hang');
    await expect(coder.send(task, 'More')).rejects.toMatchObject({ code: 'CODER_API_ERROR', isBusy: true });
    expect(await coder.logs(task, { after: 1 })).toMatchObject([
      { kind: 'output', text: 'Done: Go' },
      { kind: 'input', text: 'Hang' },
      { kind: 'output' },
    ]);

    await coder.pause(task.id);
    expect(await coder.list()).toMatchObject([{ status: 'stopped' }]);
    await coder.resume(task.id);
    expect(await coder.list()).toMatchObject([{ status: 'offline' }]);
    await coder.delete(task.id);
    await expect(coder.get(task.id)).rejects.toMatchObject({ code: 'AGENT_NOT_FOUND' });
  });
});

describe.each(['/api/v2', '/api/experimental'] as const)('the Chats API at %s', (chats) => {
  it('takes a chat from creation to archiving', async () => {
    const coder = await open({ chats, script });
    const chat = await coder.create({ prompt: 'Go', name: 'one' });
    expect(await coder.find('one')).toMatchObject({ id: chat.id, api: 'chats', status: 'idle' });
    expect(await coder.find('two')).toBeUndefined();
    expect(await coder.send(chat.id, 'Hang')).toEqual({ queued: false });
    expect(await coder.send(chat.id, 'More')).toEqual({ queued: true });
    expect((await coder.logs(chat)).map(({ text }) => text)).toEqual(['Go', 'Done: Go', 'Hang']);
    await coder.delete(chat.id);
    await coder.delete(chat.id);
    expect(await coder.list()).toEqual([]);
  });
});

it('reads all pages of chats and of messages', async () => {
  const coder = await open({ chats: '/api/v2' });
  const [chat] = Array.from({ length: 201 }, () => server.addChat());
  for (let number = 1; number <= 450; number++) chat.answer(String(number));
  expect(await coder.list()).toHaveLength(201);
  const ids = (await coder.logs(chat.id, { after: 20 })).map(({ id }) => id);
  expect(ids).toEqual(Array.from({ length: 430 }, (_, index) => index + 21));
});

it("reads a chat's thoughts, tools and split texts, and skips other parts", async () => {
  const coder = await open({ chats: '/api/v2' });
  const chat = server.addChat();
  const tool = { tool_call_id: 'c1', tool_name: 'execute' };
  chat.add(
    'assistant',
    { type: 'reasoning', text: 'Hm' },
    { type: 'tool-call', ...tool, args: { command: 'ls' } },
  );
  chat.add('tool', { type: 'tool-result', ...tool, result: { exit: 1 }, is_error: true });
  chat.add(
    'assistant',
    { type: 'text', text: 'No ' },
    { type: 'source' },
    { type: 'text', text: 'files' },
    { type: 'new' },
  );
  expect(await coder.logs(chat.id)).toMatchObject([
    { kind: 'thought', text: 'Hm' },
    { kind: 'tool_call', text: '{"command":"ls"}', tool: { id: 'c1', name: 'execute' } },
    { kind: 'tool_result', text: '{"exit":1}', tool: { failed: true } },
    { kind: 'output', text: 'No files' },
  ]);
});

it('serves both APIs of a server that has both, and makes a task only from a template', async () => {
  const coder = await open({ tasks: 'stable', chats: '/api/experimental' });
  const chat = await coder.create({ prompt: 'Go' });
  await coder.create({ prompt: 'Go', template: 'Claude' });
  expect((await coder.list()).map(({ api }) => api)).toEqual(['tasks', 'chats']);
  expect(await coder.get(chat.id)).toMatchObject({ api: 'chats' });
  await expect(coder.create({ prompt: 'Go', template: 'none' })).rejects.toMatchObject({
    code: 'VALIDATION_ERROR',
    message: 'Coder has no template "none". It has: claude.',
  });
});

it.each([
  [302, 'CODER_API_ERROR', false],
  [400, 'VALIDATION_ERROR', false],
  [401, 'AUTHENTICATION_FAILED', false],
  [403, 'AUTHENTICATION_FAILED', false],
  [404, 'AGENT_NOT_FOUND', false],
  [409, 'CODER_API_ERROR', false],
  [429, 'CODER_API_ERROR', true],
  [500, 'CODER_API_ERROR', true],
  [502, 'CODER_API_ERROR', true],
  ['lost', 'NETWORK_ERROR', true],
] as const)('maps %s to %s', async (fault, code, isTransient) => {
  const coder = await open({ tasks: 'stable' });
  server.failNext(fault, /logs/);
  const error = await coder.logs(server.addTask().id).catch((error) => error);
  expect(error).toMatchObject({ code, isTransient, isBusy: false });
  expect(error.details.retryAfterSeconds > 0).toBe(fault === 429);
});

it('names a timeout, a bad token, a missing API and an id that is none', async () => {
  const coder = await open({});
  await expect(coder.list()).rejects.toThrow('neither');
  await expect(coder.get('../users')).rejects.toMatchObject({ code: 'AGENT_NOT_FOUND' });
  await expect(openCoder({ ...server, token: 'expired-token' }).list()).rejects.toThrow(
    'CODER_SESSION_TOKEN',
  );
  server.failNext('hang', /templates/);
  await expect(openCoder({ ...server, timeoutMs: 20 }).templates()).rejects.toMatchObject({
    code: 'NETWORK_ERROR',
    message: expect.stringContaining('within 0.02 s'),
  });
});

it('does not remember a failed detection', async () => {
  const coder = await open({ tasks: 'stable' });
  server.failNext(503);
  await expect(coder.list()).rejects.toMatchObject({ code: 'CODER_API_ERROR' });
  expect(await coder.list()).toEqual([]);
});

it.each([
  ['stopped', 'paused stopping stopped canceling canceled deleting deleted'],
  ['error', 'error failed active/failed active/failure running/failure'],
  ['offline', 'unknown pending initializing/working starting hibernating constructor'],
  ['busy', 'active/working running/working'],
  ['idle', 'active/idle active/complete active/completed running/idle'],
  ['running', 'active running active/pondering'],
])('a task is %s when Coder says: %s', (expected, cases) => {
  for (const [status, state] of cases.split(' ').map((one) => one.split('/')))
    expect(statusOfTask({ status, state, healthy: true, lifecycle: 'ready' })).toBe(expected);
});

it('takes an agent that is not ready, and an unknown status of a chat, for offline', () => {
  expect(statusOfTask({ status: 'running', state: 'idle', healthy: true, lifecycle: 'starting' })).toBe(
    'offline',
  );
  expect(statusOfChat('dreaming', false)).toBe('offline');
});

it('reads its settings as people write them', () => {
  const env = { CODER_URL: ' coder.example.com/ ', CODER_SESSION_TOKEN: 'abc\n', CODER_TIMEOUT: '5' };
  expect(coderSettingsFrom(env)).toEqual({ url: 'https://coder.example.com', token: 'abc', timeoutMs: 5000 });
  expect(coderSettingsFrom({ CODER_URL: env.CODER_URL })).toBeUndefined();
  expect(() => coderSettingsFrom({ ...env, CODER_URL: 'ftp://coder' })).toThrow('CODER_URL');
  expect(() => coderSettingsFrom({ ...env, CODER_TIMEOUT: 'soon' })).toThrow('CODER_TIMEOUT');
});

it('gives each session a name that Coder allows, and that leads back to it', () => {
  const leadsBack = (id: string) =>
    nameForSession(id).length === 32 && sessionOfName(nameForSession(id)) === id;
  fc.assert(fc.property(fc.uuid(), leadsBack), { seed: 1 });
  expect(sessionOfName(`muster-${'z'.repeat(25)}`)).toBeUndefined();
  expect(sessionOfName(randomUUID())).toBeUndefined();
});
