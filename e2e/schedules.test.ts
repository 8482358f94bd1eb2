import { createClient, type MusterClient } from '@muster/client';
import {
  eventually,
  type ModelServer,
  type MusterProcess,
  Sandbox,
  startModelServer,
  startServers,
  type TestServers,
} from '@muster/testing';
import { execa } from 'execa';
import { Redis } from 'ioredis';
import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';

const EVERY_SECOND = '* * * * * *';
const RARELY = '0 0 29 2 *';
const llm = { provider: 'openai-compatible', model: 'scripted' } as const;

let sandbox: Sandbox;
let servers: TestServers;
let model: ModelServer;
let client: MusterClient;
let login: Record<string, string>;
let serve: (name: string) => MusterProcess;
let replicas: MusterProcess[];
let projectId: string;
const others: MusterProcess[] = [];

const at = ({ id }) => ({ projectId, scheduleId: id });
const add = (fields: object) => client.createSchedule({ projectId, cron: RARELY, ...fields });
const firingsOf = async (schedule) =>
  (await client.listFirings({ ...at(schedule), limit: 1000 })).items.reverse();
const until = (schedule, expected: object) =>
  eventually(async () => {
    const now = await client.getSchedule(at(schedule));
    expect(now).toMatchObject(expected);
    return now;
  });
const muster = (...args: string[]) => sandbox.muster([...args, '--project', projectId], { env: login });
const git = async (cwd: string, ...args: string[]) => {
  const options = { cwd, env: sandbox.env, extendEnv: false };
  return (await execa('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], options))
    .stdout;
};

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

async function kill(victim: MusterProcess) {
  victim.kill('SIGKILL');
  await victim;
}

beforeAll(async () => {
  sandbox = new Sandbox();
  [servers, model] = await Promise.all([startServers(), startModelServer(() => ({ text: 'All quiet.' }))]);
  const [port, token] = [await freePort(), randomBytes(32).toString('hex')];
  const env = {
    ...servers.env,
    MUSTER_PORT: String(port),
    MUSTER_ADMIN_TOKEN: token,
    MUSTER_CREDENTIALS_KEY_FILE: join(sandbox.root, 'key'),
  };
  sandbox.write(env.MUSTER_CREDENTIALS_KEY_FILE, randomBytes(32).toString('base64'), 0o600);
  serve = (name) => sandbox.muster(['serve', name], { env });
  login = { MUSTER_URL: `http://127.0.0.1:${port}`, MUSTER_TOKEN: token };
  client = createClient({ url: login.MUSTER_URL!, token });
  others.push(...['gateway', 'coordinator', 'dispatcher', 'history'].map(serve));
  replicas = [serve('scheduler'), serve('scheduler')];
  await eventually(async () => expect((await fetch(`${login.MUSTER_URL}/readyz`)).status).toBe(200));
  others.push(sandbox.muster(['runner', '--slots', '8'], { env: { ...login, ...model.env } }));
  await eventually(async () => expect((await client.listRunners({})).items).toHaveLength(1));
});
afterAll(async () => {
  await Promise.all([...others, ...replicas].map(kill));
  await Promise.all([servers.stop(), model.close()]);
  sandbox.remove();
});
beforeEach(async () => {
  projectId = (await client.createProject({ id: randomUUID(), name: 'Team' })).id;
  await client.applyManifest({
    projectId,
    agents: { lead: llm, ops: { ...llm, homeFolder: 'ops', reportsTo: 'lead' } },
  });
});

test("a command runs in its agent's home folder, and the agent shows how it went", async () => {
  const task = {
    name: 'Disk check',
    type: 'command',
    command: 'echo $PWD $MUSTER_SCHEDULED_AT',
    enabled: false,
  };
  const schedule = await add({
    ...task,
    agentId: 'ops',
    timezone: 'Asia/Tokyo',
    runCount: 7,
    env: { KEY: 'hidden' },
  });
  expect(schedule).toMatchObject({ ...task, id: 'disk-check', runCount: 0, envNames: ['KEY'] });
  expect(JSON.stringify(schedule)).not.toMatch(/hidden|nextRunAt/);

  const { scheduledAt } = await client.runSchedule(at(schedule));
  const ended = await until(schedule, { lastRunStatus: 'success', runCount: 1 });
  expect(ended.lastOutput).toBe(`${sandbox.work}/ops ${scheduledAt}`);
  expect((await client.getAgent({ projectId, agentId: 'ops' })).scheduledTasks).toEqual([ended]);
  expect((await client.updateSchedule({ ...at(schedule), enabled: true })).nextRunAt).toMatch(
    /-02-28T15:00:00/,
  );
});

test.each([
  [{ command: 'x', cron: '0 0 30 2 *' }, /cron: It never fires/],
  [{ command: 'x', agentId: 'opz' }, /agentId: .*Did you mean "ops"/],
  [{ type: 'ai', command: 'x' }, /needs a prompt/],
  [{ plan: { tasks: [{ id: 'a', command: 'x', dependsOn: 'b' }] } }, /plan\.tasks\[0\]\.dependsOn/],
])('refuses %j', async (fields, reason) => {
  await expect(add(fields)).rejects.toThrow(reason);
  expect((await client.listSchedules({ projectId })).items).toEqual([]);
});

test('overlapping firings are skipped or queued, a failing schedule is paused, and each is reported', async () => {
  const gated = { cron: EVERY_SECOND, command: `until [ -e ${projectId} ]; do sleep 0.1; done` };
  const [skipping, queueing] = [await add(gated), await add({ ...gated, overlap: 'queue' })];
  const failing = await add({ cron: EVERY_SECOND, command: 'echo full >&2; exit 3', pauseAfterFailures: 2 });
  await until(failing, {
    enabled: false,
    runCount: 2,
    lastRunStatus: 'failed',
    lastError: expect.stringMatching(/code 3\.\nfull/),
    pausedReason: expect.stringContaining('2 times in a row'),
  });
  await eventually(async () => {
    expect(await firingsOf(skipping)).toContainEqual(expect.objectContaining({ reason: 'overlap' }));
    expect(await firingsOf(queueing)).toContainEqual(expect.objectContaining({ status: 'queued' }));
  });
  await expect(client.runSchedule(at(skipping))).rejects.toThrow(/still going/);
  for (const schedule of [skipping, queueing])
    await until(schedule, { runCount: 1, lastRunStatus: 'running' });

  sandbox.write(projectId, '');
  await eventually(async () => {
    const [first, second] = (await firingsOf(queueing)).filter(({ status }) => status === 'success');
    expect(second!.startedAt! >= first!.finishedAt!).toBe(true);
  });
  await client.updateProject({ projectId, status: 'paused' });
  await eventually(async () => expect((await firingsOf(skipping)).at(-1)!.reason).toBe('project_paused'));
  for (const schedule of [skipping, queueing]) await client.removeSchedule(at(schedule));

  const wanted = new Set(['schedule.fired', 'schedule.finished', 'schedule.skipped', 'schedule.paused']);
  for await (const { type } of client.events({ projectId, after: 0 }))
    if (wanted.delete(type) && !wanted.size) break;
});

test('with a repository, each kind of work starts from the latest commit and leaves the checkout alone', async () => {
  const repo = sandbox.folder('repo');
  await git(repo, 'init', '-q', '-b', 'main');
  await git(repo, 'commit', '-q', '--allow-empty', '-m', 'First');
  await client.updateProject({ projectId, gitConfig: { url: repo } });
  const command = 'touch made; git log -1 --format=%s';
  const [inWorktree, plan, ai] = [
    await add({ command, agentId: 'ops' }),
    await add({ plan: { branch: 'nightly', tasks: [{ id: 'a', command }] } }),
    await add({ prompt: 'Look around.', agentId: 'lead' }),
  ];
  await client.runSchedule(at(ai));
  for (const subject of ['Second', 'Third']) {
    await git(repo, 'commit', '-q', '--allow-empty', '-m', subject);
    for (const schedule of [inWorktree, plan]) await client.runSchedule(at(schedule));
    for (const schedule of [inWorktree, plan])
      await until(schedule, { lastRunStatus: 'success', lastOutput: subject });
  }
  await until(ai, { lastRunStatus: 'success', lastOutput: 'All quiet.' });
  expect(readdirSync(repo)).toEqual(['.git']);
  const saved = await git(repo, 'for-each-ref', '--format=%(subject)', 'refs/muster');
  expect(saved.split('\n').filter((subject) => subject === inWorktree.name)).toHaveLength(1);
  expect(await git(repo, 'branch', '--format=%(refname:short)')).toMatch(
    /^main\nmuster\/\S+\nnightly-\S+\nnightly-\S+$/,
  );
});

test("a retired agent's prompts pass to its heir, and its commands are paused", async () => {
  const [prompt, command] = [
    await add({ prompt: 'Tidy.', agentId: 'ops' }),
    await add({ command: 'ls', agentId: 'ops' }),
  ];
  await client.retireAgent({ projectId, agentId: 'ops' });
  await until(prompt, { agentId: 'lead', enabled: true });
  await until(command, { enabled: false, pausedReason: expect.stringContaining('retired') });
  await expect(client.updateSchedule({ ...at(command), enabled: true })).rejects.toThrow(/no agent "ops"/);
  expect(await client.updateSchedule({ ...at(command), enabled: true, agentId: null })).not.toHaveProperty(
    'pausedReason',
  );
  await client.runSchedule(at(prompt));
  await until(prompt, { lastRunStatus: 'success', lastOutput: 'All quiet.' });
});

test('a manifest installs schedules and triggers, and with a fault installs nothing', async () => {
  const manifest = (cron: string) => `
agents:
  reader: { trigger: on_document_ingested }
  janitor:
    trigger: ${RARELY}
    scheduledTasks: [{ name: Sweep, type: command, command: ls, cron: "${cron}", runCount: 3 }]
schedules:
  release: { cron: "@yearly", plan: { tasks: [{ id: a, command: ls }] } }
triggers:
  alarm: { on: plan.created, command: ls }`;
  sandbox.write('team.yaml', manifest('0 25 * * *'));
  expect(await muster('apply', 'team.yaml')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('agents.janitor.scheduledTasks[0].cron'),
  });
  expect((await client.listAgents({ projectId })).items).toHaveLength(2);

  sandbox.write('team.yaml', manifest('@yearly'));
  const names = [
    'agent reader',
    'agent janitor',
    'schedule release',
    'schedule janitor',
    'schedule janitor-sweep',
    'trigger alarm',
    'trigger reader',
  ];
  for (const expected of ['created', 'unchanged']) {
    const { items } = JSON.parse((await muster('apply', 'team.yaml', '--json')).stdout);
    expect(items.map(({ kind, name, change }) => `${kind} ${name} ${change}`).sort()).toEqual(
      names.map((name) => `${name} ${expected}`).sort(),
    );
    await client.updateSchedule({ projectId, scheduleId: 'release', enabled: false });
  }
});

test("a token limited to projects can store no plan for a repository that is not its project's", async () => {
  const { token } = await client.createToken({ name: 'limited', role: 'operator', projects: [projectId] });
  const limited = createClient({ url: login.MUSTER_URL!, token });
  const plan = { repo: 'https://git.invalid/other.git', tasks: [{ id: 'a', command: 'ls' }] };
  const schedule = await add({ command: 'ls' });
  for (const attempt of [
    () => limited.createSchedule({ projectId, cron: RARELY, plan }),
    () => limited.updateSchedule({ ...at(schedule), plan }),
    () => limited.applyManifest({ projectId, schedules: { a: { cron: RARELY, plan } } }),
    () => limited.applyManifest({ projectId, triggers: { a: { on: 'on_document_ingested', plan } } }),
  ])
    await expect(attempt()).rejects.toThrow(/own repository/);
});

test('the command line adds a plan, and shows why it failed', async () => {
  sandbox.write('plan.yaml', 'tasks:\n  - { id: check, command: exit 4 }');
  const added = await muster('schedules', 'add', 'nightly', '--cron', RARELY, '--plan', 'plan.yaml');
  expect(added.stdout).toMatch(/At 00:00, on day 29.*February/);
  await client.runSchedule(at({ id: 'nightly' }));
  await until({ id: 'nightly' }, { lastRunStatus: 'failed' });
  expect((await muster('schedules', 'history', 'nightly')).stdout).toMatch(
    /failed +plan \w+ .*check: .*code 4/,
  );
});

test('an every-second schedule goes through kill -9 of each replica and a Redis flush, with each second accounted for once', async () => {
  const file = join(sandbox.work, 'ledger');
  const ledger = () => (existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : []);
  const goesOn = (since = Date.now()) =>
    eventually(() => expect(ledger().some((time) => Date.parse(time) > since)).toBe(true));
  const schedule = await add({
    cron: EVERY_SECOND,
    overlap: 'allow',
    command: 'echo $MUSTER_SCHEDULED_AT >> ledger',
  });
  await goesOn();

  await kill(replicas[0]!);
  await goesOn();
  const redis = new Redis(servers.env.MUSTER_REDIS_URL);
  await redis.flushall();
  redis.disconnect();
  await goesOn();
  await kill(replicas[1]!);
  expect(await client.getAgent({ projectId, agentId: 'ops' })).not.toHaveProperty('scheduledTasks');
  replicas = [serve('scheduler'), serve('scheduler')];
  await goesOn();
  await goesOn();

  await client.updateSchedule({ ...at(schedule), enabled: false });
  const firings = await eventually(async () => {
    const all = await firingsOf(schedule);
    expect(all.filter(({ status }) => status !== 'success' && status !== 'skipped')).toEqual([]);
    return all;
  });
  const seconds = (from: string, count: number) =>
    Array.from({ length: count }, (_, step) => Date.parse(from) + step * 1000);
  const accounted = firings.flatMap(({ scheduledAt, count }) => seconds(scheduledAt, count));
  expect(accounted).toEqual(seconds(schedule.nextRunAt!, accounted.length));
  const fired = firings.filter(({ status }) => status === 'success').map(({ scheduledAt }) => scheduledAt);
  expect(ledger().sort()).toEqual(fired);
  await until(schedule, { runCount: fired.length, skippedCount: accounted.length - fired.length });
  expect(firings.filter(({ reason }) => reason && reason !== 'missed' && reason !== 'too_many')).toEqual([]);
});
