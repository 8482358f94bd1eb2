import { runningServers, type ServerEnv } from '@muster/local-stack';
import { databaseAt } from '@muster/platform';
import { eventually, Sandbox, startServers, startStack, type TestStack } from '@muster/testing';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';

// One story: a backup is made in the middle of a plan, the plan goes on, and the backup is restored.

jest.setTimeout(300_000);

const sandbox = new Sandbox();
const projectId = 'story';
const repo = sandbox.folder('repo');
const ledger = sandbox.write('ledger', '');
let stack: TestStack;
let planId: string;
let seenFence: number;
let seenSeq: number;

const git = (...args: string[]) =>
  execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@localhost', ...args], {
    cwd: repo,
    env: sandbox.env,
    encoding: 'utf8',
  }).trim();
const muster = (...args: string[]) => sandbox.muster(args);
const task = async (wanted: string) =>
  (await stack.client.getPlan({ projectId, planId })).tasks.find(({ key }) => key === wanted)!;
const started = () => readFileSync(ledger, 'utf8').trim().split('\n');
const gate = (name: string) => `while test -e ${sandbox.write(name, '')}; do sleep 0.1; done`;
const open = (name: string) => rmSync(join(sandbox.work, name));

async function connect(servers: ServerEnv, service: string) {
  const client = new pg.Client(databaseAt(servers.MUSTER_POSTGRES_URL, `muster_${service}`));
  await client.connect();
  return client;
}

beforeAll(async () => {
  git('init', '--quiet');
  git('commit', '--allow-empty', '-m', 'Start');
  stack = await startStack(sandbox);
  await stack.client.createProject({ id: projectId, name: 'Story' });
  const step = (id: string, wait: string, ...dependsOn: string[]) => ({
    id,
    command: `echo ${id} >> ${ledger}; ${wait}; echo ${id} >> log`,
    dependsOn,
  });
  const tasks = [
    step('a', 'true'),
    step('b', gate('gate-b'), 'a'),
    step('c', 'true', 'b'),
    step('d', gate('gate-d'), 'c'),
  ];
  const file = sandbox.write('plan.json', JSON.stringify({ name: 'story', repo, branch: 'work', tasks }));
  planId = JSON.parse((await muster('run', file, '--project', projectId, '--detach', '--json')).stdout).id;
  await stack.client.createCredential({
    name: 'x',
    type: 'token',
    host: 'git.example.com',
    secret: 'made-up',
  });
  await stack.client.createRun({ projectId, command: gate('gate-run') });
  await eventually(() => expect(started()).toEqual(['a', 'b']));
});
afterAll(async () => {
  await muster('down');
  sandbox.remove();
});

test('a backup that is killed during its pause lets writes go on, and leaves no file', async () => {
  const writer = await connect(runningServers(sandbox.env.MUSTER_HOME!)!, 'history');
  await writer.query('BEGIN; LOCK feed IN ROW EXCLUSIVE MODE');
  const backup = muster('backup', 'killed.tar');
  const paused = "SELECT FROM pg_locks WHERE mode = 'ShareLock' AND locktype = 'relation' AND granted";
  await eventually(async () => expect((await writer.query(paused)).rowCount).toBeGreaterThan(30));
  backup.kill('SIGKILL');
  await backup;
  await writer.end();
  await stack.client.createProject({ name: 'After the kill' });
  expect(readdirSync(sandbox.work)).not.toContain('killed.tar');
});

test('work that runs through a backup goes on under the same lease', async () => {
  const { stdout } = await muster('backup', 'middle.tar');
  expect(stdout).toMatch(/1 encrypted secret, and not their key. That is in .*credentials.key/);
  expect(statSync(join(sandbox.work, 'middle.tar')).mode & 0o777).toBe(0o600);
  expect(readdirSync(sandbox.work).filter((name) => name.startsWith('.'))).toEqual([]);
  expect(await muster('backup', 'middle.tar')).toMatchObject({ exitCode: 2 });

  open('gate-b');
  await eventually(() => expect(started()).toEqual(['a', 'b', 'c', 'd']));
  expect((await stack.client.getRun({ projectId, runId: (await task('b')).runId! })).fence).toBe(1);
  seenSeq = (await stack.client.listEvents({})).items[0]!.seq;
});

test('a damaged file, another file, or a restore without leave changes nothing', async () => {
  const whole = readFileSync(join(sandbox.work, 'middle.tar'));
  const flipped = Buffer.from(whole);
  flipped[whole.indexOf('PGDMP') + 100]! ^= 1;
  const newer = Buffer.from(whole.toString('latin1').replace('PlatformTables', 'FromTheFutures'), 'latin1');
  for (const [content, message] of [
    [flipped, 'does not match its checksum'],
    [whole.subarray(0, whole.length / 2), 'is damaged'],
    [newer, 'made by a newer Muster'],
    ['name: a plan', 'not a backup'],
  ] as const) {
    const refused = await muster('restore', sandbox.write('bad.tar', content), '--replace');
    expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  }
  expect(await muster('restore', 'middle.tar')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('--replace'),
  });
  expect((await stack.status()).state).toBe('running');
});

test('a restore that fails late keeps the present data, which a stopped stack can save', async () => {
  renameSync(repo, `${repo}-away`);
  const failed = await muster('restore', 'middle.tar', '--replace');
  renameSync(`${repo}-away`, repo);
  expect(failed).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('--skip-unreachable') });
  expect(await muster('backup', 'stopped.tar')).toMatchObject({ exitCode: 0 });
  stack = await startStack(sandbox);
  expect((await task('c')).status).toBe('completed');
  seenFence = await eventually(async () => {
    const [run] = (await stack.client.listRuns({ projectId })).items.filter(({ planId }) => !planId);
    expect(run!.fence).toBe(2);
    return run!.fence;
  });
});

test('a restore starts paused, gives no number again, and does nothing twice that has landed', async () => {
  const { git: findings } = JSON.parse((await muster('restore', 'middle.tar', '--replace', '--json')).stdout);
  expect(findings).toMatchObject({ found: [{ key: 'b' }, { key: 'c' }], missing: [], unreachable: [] });
  sandbox.write('ledger', 'restored\n');
  stack = await startStack(sandbox);
  for await (const event of stack.client.events({ after: seenSeq })) {
    expect(event.type).toBe('stack.restored');
    break;
  }
  await eventually(async () => expect((await task('d')).status).toBe('available'));
  const [run] = (await stack.client.listRuns({ projectId })).items.filter(({ planId }) => !planId);
  expect(run!.status).toBe('pending');
  expect(run!.fence).toBeGreaterThan(seenFence);
  const { nextCursor } = await stack.client.listEvents({});
  expect((await stack.client.listEvents({ cursor: nextCursor! })).items).not.toEqual([]);

  ['gate-d', 'gate-run'].forEach(open);
  await muster('resume', '--all');
  await eventually(async () =>
    expect((await stack.client.getPlan({ projectId, planId })).status).toBe('completed'),
  );
  expect(started()).toEqual(['restored', 'd']);
  expect(git('show', 'work:log')).toBe('a\nb\nc\nd');
});

test('a stack that is given by its URLs is restored and saved, and hears what its branch and its key lack', async () => {
  const servers = await startServers();
  const there = (...args: string[]) => sandbox.muster(args, { env: servers.env });
  try {
    git('branch', '--force', 'work', 'HEAD');
    const { stdout } = await there('restore', 'middle.tar');
    expect(stdout).toMatch(/The task a is on record as landed .* but work in .* lacks it/);
    expect(stdout).toContain('No key in MUSTER_CREDENTIALS_KEY opens 1 of its 1');
    expect(await there('backup', 'there.tar')).toMatchObject({ exitCode: 0 });

    const history = await connect(servers.env, 'history');
    expect((await there('restore', 'there.tar', '--replace')).stderr).toContain('is in use');
    await history.query(
      "INSERT INTO migrations (timestamp, name) VALUES (1898156800000, 'Later1898156800000')",
    );
    await history.end();
    expect(await there('serve', 'history')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('a newer Muster'),
    });
  } finally {
    await servers.stop();
  }
});
