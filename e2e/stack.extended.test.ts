import { eventually, Sandbox, startStack, type TestStack } from '@muster/testing';
import { SERVICES } from '@muster/contracts';
import { execa } from 'execa';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';

const SERVERS = ['postgres', 'nats', 'redis'];
const UP = ['up', '--detach', '--port', '0'];

async function ps(field: string, pids: number[]): Promise<string[]> {
  const { stdout } = await execa('ps', ['-ww', '-o', `${field}=`, '-p', pids.join(',')], { reject: false });
  return stdout.split('\n').flatMap((line) => line.trim() || []);
}

/** A container without an init keeps zombies for ever. */
const countAlive = async (pids: number[]) =>
  (await ps('stat', pids)).filter((stat) => stat[0] !== 'Z').length;
const pidsOf = ({ processes }) => processes.map(({ pid }) => pid);
const namesOf = ({ processes }) => processes.map(({ name }) => name);
const modeOf = (path: string) => statSync(path).mode & 0o777;

function newSandbox() {
  const sandbox = new Sandbox();
  const home = (sandbox.env.MUSTER_HOME = join(sandbox.root, "Ann's données", 'muster home'));
  const status = async () => JSON.parse((await sandbox.muster(['status', '--json'])).stdout);
  async function remove() {
    await sandbox.muster(['down']);
    sandbox.remove();
  }
  return { sandbox, home, status, remove };
}

describe('a detached stack', () => {
  const { sandbox, home, status, remove } = newSandbox();
  let stack: TestStack;
  const projectNames = async () => (await stack.client.listProjects()).items.map(({ name }) => name);
  afterAll(remove);

  test('two simultaneous starts share one stack, even over a half-made database', async () => {
    mkdirSync(join(home, 'postgres', 'draft'), { recursive: true, mode: 0o700 });
    writeFileSync(join(home, 'postgres', 'draft', 'PG_VERSION'), '15');

    const starts = await Promise.all([1, 2].map(() => sandbox.muster([...UP, '--slots', '5'])));
    stack = await startStack(sandbox);

    const { url } = stack.connection;
    expect(starts.map(({ stdout }) => stdout).sort()).toEqual([
      `Muster is already up at ${url}`,
      `Muster is up at ${url}`,
    ]);
    expect(namesOf(await status())).toEqual([...SERVERS, 'services', 'runner']);
    expect((await stack.client.listRunners()).items).toMatchObject([
      { status: 'online', slots: 5, projectDir: sandbox.work },
    ]);
    await stack.client.createProject({ name: 'kept' });
  });

  test('its secrets are in private files and in no command line', async () => {
    const files = ['connection.json', 'secrets.json', 'nats/nats.conf', 'redis/redis.conf'];
    const logs = readdirSync(join(home, 'logs')).map((name) => `logs/${name}`);
    expect(new Set([...files, ...logs].map((file) => modeOf(join(home, file))))).toEqual(new Set([0o600]));
    expect([sandbox.root, home].map(modeOf)).toEqual([0o700, 0o700]);

    const found = await status();
    const commandLines = await ps('args', [found.supervisorPid, ...pidsOf(found)]);
    const visible = [...commandLines, ...logs.map((file) => readFileSync(join(home, file), 'utf8'))].join();
    const secrets = Object.values(JSON.parse(readFileSync(join(home, 'secrets.json'), 'utf8')));
    expect(secrets.filter((secret) => visible.includes(secret))).toEqual([]);
    expect(await ps('uid', pidsOf(found).slice(0, 1))).toEqual([expect.stringMatching(/^[1-9]/)]);
  });

  test('another up says how the flags differ, and writes a lost connection.json again', async () => {
    rmSync(join(home, 'connection.json'));
    const again = await sandbox.muster(['up', '--slots', '2']);
    expect(again).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('--slots 5, not 2') });
    expect(JSON.parse(readFileSync(join(home, 'connection.json'), 'utf8'))).toEqual(stack.connection);
  });

  test('whatever dies is started again', async () => {
    const before = pidsOf(await status());
    for (const pid of before) process.kill(pid, 'SIGKILL');
    await eventually(async () => {
      expect(pidsOf(await status()).filter((pid) => !before.includes(pid))).toHaveLength(5);
      expect(await projectNames()).toContain('kept');
    });
  });

  test('after a kill -9 of the supervisor, up replaces the orphans and keeps the data and the token', async () => {
    const before = await status();
    process.kill(before.supervisorPid, 'SIGKILL');
    await eventually(async () => {
      expect(await status()).toMatchObject({ state: 'orphaned', supervisorPid: null });
    });

    const { connection } = stack;
    stack = await startStack(sandbox, ['--port', new URL(connection.url).port]);
    expect(await countAlive(pidsOf(before))).toBe(0);
    expect(stack.connection).toEqual(connection);
    expect(await projectNames()).toContain('kept');
  });

  test('after a kill -9 of everything, a process that has inherited the pids is left alone', async () => {
    const before = await status();
    const pids = [before.supervisorPid, ...pidsOf(before)];
    for (const pid of pids) process.kill(pid, 'SIGKILL');
    await eventually(async () => expect(await countAlive(pids)).toBe(0));

    const stranger = execa('sleep', ['600'], { reject: false });
    const runFiles = readdirSync(join(home, 'run')).map((name) => join(home, 'run', name));
    for (const file of [...runFiles, join(home, 'postgres/data/postmaster.pid')]) {
      writeFileSync(file, readFileSync(file, 'utf8').replace(/(^|"pid": )\d+/g, `$1${stranger.pid}`));
    }
    expect(await status()).toMatchObject({ url: null, state: 'stopped', processes: [] });

    stack = await startStack(sandbox, ['--no-runner']);
    expect(await projectNames()).toContain('kept');
    stranger.kill('SIGUSR2');
    expect((await stranger).signal).toBe('SIGUSR2');
  });

  test('a second home runs beside it, split into five services, and goes down alone', async () => {
    const other = newSandbox();
    try {
      const split = await startStack(other.sandbox, ['--split', '--no-runner']);
      const found = await split.status();
      expect(namesOf(found)).toEqual([...SERVERS, ...SERVICES]);
      expect(split.connection.token).not.toBe(stack.connection.token);

      await split.stop();
      expect(await countAlive([found.supervisorPid, ...pidsOf(found)])).toBe(0);
      expect(await projectNames()).toContain('kept');
    } finally {
      await other.remove();
    }
  });

  test('down stops orphans too, and is harmless when nothing runs', async () => {
    const before = await status();
    process.kill(before.supervisorPid, 'SIGKILL');
    await stack.stop();
    expect(await countAlive(pidsOf(before))).toBe(0);
    expect((await sandbox.muster(['status'])).exitCode).toBe(1);
    expect(await sandbox.muster(['down'])).toMatchObject({
      exitCode: 0,
      stderr: expect.stringContaining('No stack is running'),
    });
  });
});

describe('a stack in the foreground', () => {
  const { sandbox, status, remove } = newSandbox();
  afterAll(remove);

  test.each([
    ['SIGINT', 0],
    ['SIGKILL', undefined],
  ])('goes down when its command gets %s', async (signal, exitCode) => {
    const up = sandbox.muster(['up', '--port', '0', '--no-runner']);
    await Promise.race([once(up.stdout, 'data'), up]);
    const found = await status();
    expect(found.state).toBe('running');

    up.kill(signal);
    expect((await up).exitCode).toBe(exitCode);
    await eventually(async () => expect(await countAlive([found.supervisorPid, ...pidsOf(found)])).toBe(0));
  });
});

describe('a start that fails', () => {
  const { sandbox, home, status, remove } = newSandbox();
  afterAll(remove);

  test('names a port that is taken, before it makes any data', async () => {
    const server = createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    const { port } = server.address();
    const { exitCode, stderr } = await sandbox.muster(['up', '--detach', '--port', String(port)]);
    server.close();

    expect(exitCode).toBe(1);
    expect(stderr).toContain(`Port ${port} on 127.0.0.1 is already in use`);
    expect(existsSync(join(home, 'postgres'))).toBe(false);
  });

  test("shows the end of the culprit's log, and leaves nothing running", async () => {
    const { exitCode, stderr } = await sandbox.muster(UP, { env: { MUSTER_LOG_LEVEL: 'loud' } });

    expect(exitCode).toBe(1);
    expect(stderr).toMatch(/(services|runner) exited with code 2[^]*MUSTER_LOG_LEVEL/);
    expect(await status()).toMatchObject({ state: 'stopped', processes: [] });
    const natsPid = /^\[(\d+)\]/.exec(readFileSync(join(home, 'logs/nats.log'), 'utf8'))[1];
    expect(await countAlive([Number(natsPid)])).toBe(0);
  });
});
