import { type RunnerOptions, startRunner } from '@muster/client/runner';
import { type Input, isRunFinished, type Run } from '@muster/contracts';
import { eventually, type MusterProcess, Sandbox, startStack, type TestStack } from '@muster/testing';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';

const LEASE_SECONDS = 4;
const API_KEY = 'sk-test-0123456789abcdef';
const projectId = 'runners';

const sandbox = new Sandbox();
let stack: TestStack;
let runners: MusterProcess[] = [];

beforeAll(async () => {
  stack = await startStack(sandbox, ['--no-runner'], { MUSTER_LEASE_SECONDS: String(LEASE_SECONDS) });
  await stack.client.createProject({ id: projectId, name: 'Runners' });
});

async function stopRunners() {
  for (const runner of runners) runner.kill('SIGINT');
  await Promise.all(runners);
  runners = [];
}

afterAll(async () => {
  await stopRunners();
  await stack?.stop();
  sandbox.remove();
});

/** Starts `muster runner` and waits until it is online. */
async function joinRunner(args: string[] = [], env: Record<string, string> = {}) {
  const child = sandbox.muster(['runner', '--slots', '4', ...args], { env });
  runners.push(child);
  let log = '';
  child.stdout.on('data', (chunk) => (log += chunk));
  const id = await eventually(() => /"runnerId":"([^"]+)".*Runner online/.exec(log)![1]!);
  return { id, child };
}

const submit = (run: Partial<Omit<Input<'createRun'>, 'projectId'>>) =>
  stack.client.createRun({ projectId, ...run });
const read = ({ id }: Run) => stack.client.getRun({ projectId, runId: id });

function finished(run: Run) {
  return eventually(async () => {
    const now = await read(run);
    expect(isRunFinished(now.status)).toBe(true);
    return now;
  });
}

async function transcriptOf({ id }: Run) {
  let text = '';
  for await (const entry of stack.client.transcript({ projectId, runId: id })) text += entry.text;
  return text;
}

/** An orphan that nobody has reaped is dead, though it still takes signals. */
function isAlive(pid: number) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** A command that the first time hangs with a child and an escaped orphan, and afterwards prints "again". */
function stubbornTree() {
  const file = join(sandbox.work, randomUUID());
  const escape = `node -e 'const c = child_process.spawn("sleep", ["600"], { detached: true, stdio: "ignore" });
    c.unref(); console.log(String(c.pid))'`;
  return {
    command: `test -e ${file} && echo again && exit; sleep 600 & echo started; echo $$ $! $(${escape}) > ${file}; wait`,
    pids: () =>
      eventually(() => /^(\d+) (\d+) (\d+)\n/.exec(readFileSync(file, 'utf8'))!.slice(1).map(Number)),
  };
}

/** A command that prints "before", waits until it is let go, and prints "after". */
function gate() {
  const file = randomUUID();
  return {
    command: `echo before; touch ${file}.in; until test -e ${file}; do sleep 0.05; done; echo after; touch ${file}.out`,
    reached: (place: 'in' | 'out') =>
      eventually(() => expect(existsSync(join(sandbox.work, `${file}.${place}`))).toBe(true)),
    open: () => sandbox.write(file, ''),
  };
}

async function pidOf(name: string) {
  return (await stack.status()).processes.find((one) => one.name === name)!.pid!;
}

describe('a running runner', () => {
  beforeAll(() =>
    joinRunner(['--pass-env', 'GIVEN_API_KEY'], { GIVEN_API_KEY: API_KEY, OTHER_API_KEY: 'withheld' }),
  );
  afterAll(stopRunners);

  it('gives a task a clean environment, and masks the keys that it knows', async () => {
    const command = `env; echo token ${stack.connection.token} >&2`;
    const run = await finished(await submit({ command, env: { GREETING: 'hello' } }));
    const lines = run.result!.summary.split('\n');
    expect(lines).toEqual(
      expect.arrayContaining([
        `HOME=${sandbox.env.HOME}`,
        `MUSTER_RUN_ID=${run.id}`,
        'GREETING=hello',
        'GIVEN_API_KEY=***',
      ]),
    );
    expect(run.result!.summary).not.toMatch(/OTHER_API_KEY|MUSTER_TOKEN|MUSTER_HOME/);
    expect(await transcriptOf(run)).toContain('token ***');
  });

  it('stores NUL bytes, invalid UTF-8 and a 50 MB line', async () => {
    const command = String.raw`printf 'a\000\377'; head -c 50000000 /dev/zero | tr '\000' x; echo end`;
    const run = await finished(await submit({ command }));
    expect(run).toMatchObject({
      status: 'completed',
      result: { summary: expect.stringMatching(/^…x+end$/) },
    });
    const text = await transcriptOf(run);
    expect([text.slice(0, 4), text.length]).toEqual(['a\uFFFD\uFFFDx', 50_000_007]);
  });

  it('kills the whole tree of a cancelled run', async () => {
    const tree = stubbornTree();
    const run = await submit({ command: tree.command });
    const pids = await tree.pids();
    await stack.client.cancelRun({ projectId, runId: run.id });
    expect(await finished(run)).toMatchObject({ status: 'cancelled' });
    expect(pids.filter(isAlive)).toEqual([]);
  });

  it('kills a run that times out, and keeps its output', async () => {
    const run = await finished(await submit({ command: 'sleep 600 & echo $!; wait', timeout: 1 }));
    expect(run.failure).toMatchObject({ reason: 'timeout', output: expect.stringMatching(/^\d+$/) });
    expect(isAlive(Number(run.failure!.output))).toBe(false);
  });

  it('works on while the services are down', async () => {
    const task = gate();
    const run = await submit({ command: task.command });
    await task.reached('in');
    const services = await pidOf('services');
    process.kill(services, 'SIGSTOP');
    task.open();
    await task.reached('out').finally(() => process.kill(services, 'SIGKILL'));
    expect(await finished(run)).toMatchObject({ status: 'completed', fence: 1 });
    expect(await transcriptOf(run)).toBe('before\nafter\n');
  });
});

describe('a runner that ends', () => {
  afterEach(stopRunners);

  it('drains on SIGTERM: it finishes its run, takes no other, and exits', async () => {
    const { id, child } = await joinRunner();
    const statusOf = async () =>
      (await stack.client.listRunners()).items.find((one) => one.id === id)?.status;
    const task = gate();
    const run = await submit({ command: task.command });
    await task.reached('in');
    child.kill('SIGTERM');
    await eventually(async () => expect(await statusOf()).toBe('draining'));
    const late = await submit({ command: 'true' });
    task.open();
    expect((await child).exitCode).toBe(0);
    expect([(await read(run)).status, (await read(late)).status, await statusOf()]).toEqual([
      'completed',
      'pending',
      'offline',
    ]);
    await stack.client.cancelRun({ projectId, runId: late.id });
  });

  it('stops on SIGINT: it kills its run and gives it back', async () => {
    const { child } = await joinRunner();
    const tree = stubbornTree();
    const run = await submit({ command: tree.command });
    const pids = await tree.pids();
    child.kill('SIGINT');
    expect((await child).exitCode).toBe(0);
    expect(pids.filter(isAlive)).toEqual([]);
    expect(await read(run)).toMatchObject({ status: 'pending' });
    await stack.client.cancelRun({ projectId, runId: run.id });
  });

  it('leaves no process after kill -9, and its successor has its id and runs the task again', async () => {
    const { id, child } = await joinRunner();
    const tree = stubbornTree();
    const run = await submit({ command: tree.command });
    const pids = await tree.pids();
    child.kill('SIGKILL');
    await eventually(() => expect(pids.filter(isAlive)).toEqual([]));
    expect((await joinRunner()).id).toBe(id);
    expect(await finished(run)).toMatchObject({
      status: 'completed',
      fence: 2,
      result: { summary: 'again' },
    });
    expect(await transcriptOf(run)).toBe('started\nagain\n');
  });

  it('has its tasks killed when it stays frozen for a lease, and does not report them as failed', async () => {
    const { child } = await joinRunner();
    const tree = stubbornTree();
    const run = await submit({ command: tree.command });
    const pids = await tree.pids();
    process.kill(child.pid!, 'SIGSTOP');
    await eventually(() => expect(pids.filter(isAlive)).toEqual([])).finally(() =>
      process.kill(child.pid!, 'SIGCONT'),
    );
    expect(await finished(run)).toMatchObject({ status: 'completed', fence: 2 });
  });

  it('gives its work up once NATS has been gone for a lease', async () => {
    await joinRunner();
    const tree = stubbornTree();
    const run = await submit({ command: tree.command });
    const pids = await tree.pids();
    // The supervisor must be frozen too, or it would start NATS again at once.
    const nats = await pidOf('nats');
    const supervisor = Number(execFileSync('ps', ['-o', 'ppid=', '-p', String(nats)], { encoding: 'utf8' }));
    process.kill(supervisor, 'SIGSTOP');
    process.kill(nats, 'SIGKILL');
    await eventually(() => expect(pids.filter(isAlive)).toEqual([])).finally(() =>
      process.kill(supervisor, 'SIGCONT'),
    );
    expect(await finished(run)).toMatchObject({ status: 'completed', fence: 2 });
  });
});

describe('a runner that cannot start', () => {
  it('says that its token was refused', async () => {
    const env = { MUSTER_URL: stack.connection.url, MUSTER_TOKEN: 'wrong' };
    const { exitCode, stderr } = await sandbox.muster(['runner'], { env });
    expect(exitCode).not.toBe(0);
    expect(stderr).toContain("refused the runner's token");
  });

  it('says that its project directory is missing', async () => {
    const { exitCode, stderr } = await sandbox.muster(['runner', '--project-dir', 'missing']);
    expect(exitCode).toBe(2);
    expect(stderr).toContain(`${join(sandbox.work, 'missing')} does not exist`);
  });
});

describe('a function executor', () => {
  async function withRunner(options: Omit<RunnerOptions, 'connection'>, test: () => Promise<void>) {
    const runner = await startRunner({ connection: stack.connection, projectDir: sandbox.work, ...options });
    expect(runner.state).toBe('online');
    await test().finally(() => runner.stop());
    expect(runner.state).toBe('stopped');
  }

  it("takes its agent's prompts: a string completes a run, and a throw fails it", async () => {
    await stack.client.createAgent({ projectId, id: 'loud', executor: 'shout' });
    const shout: RunnerOptions['executors'][string] = async ({ assignment: { work }, write }) => {
      if (work.kind !== 'prompt' || work.prompt === 'whisper') throw new Error('I cannot.');
      await write({ type: 'message', text: 'Ahem.' });
      return work.prompt.toUpperCase();
    };
    await withRunner({ executors: { shout } }, async () => {
      const run = await finished(await submit({ agent: 'loud', prompt: 'hello' }));
      expect([run.result?.summary, await transcriptOf(run)]).toEqual(['HELLO', 'Ahem.']);
      const refused = await finished(await submit({ agent: 'loud', prompt: 'whisper' }));
      expect(refused.failure).toEqual({ reason: 'executor_error', message: 'I cannot.' });
    });
  });

  it('can show its run as waiting, and hears of a cancellation', async () => {
    const command: RunnerOptions['executors'][string] = async ({ waitFor, signal }) => {
      await waitFor('a sign', () => once(signal, 'abort'));
    };
    await withRunner({ executors: { command } }, async () => {
      const run = await submit({ command: 'anything' });
      await eventually(async () =>
        expect(await read(run)).toMatchObject({ status: 'waiting', waitingFor: 'a sign' }),
      );
      await stack.client.cancelRun({ projectId, runId: run.id });
      expect(await finished(run)).toMatchObject({ status: 'cancelled' });
    });
  });

  it('fails clearly when its folder has gone', async () => {
    const projectDir = sandbox.folder('doomed');
    await withRunner({ projectDir, executors: { command: () => 'ran' } }, async () => {
      rmSync(projectDir, { recursive: true });
      const run = await finished(await submit({ command: 'true' }));
      expect(run.failure).toMatchObject({
        reason: 'setup_failed',
        message: expect.stringContaining(projectDir),
      });
    });
  });
});
