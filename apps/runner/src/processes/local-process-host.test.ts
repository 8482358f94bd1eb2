import { eventually, Sandbox } from '@muster/testing';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createTestRun, type TestRun } from '../testing/test-run';
import { createProcessHost } from './local-process-host';
import { PipePool } from './pipe-pool';
import { listProcesses } from './process-table';

const sandbox = new Sandbox();
afterAll(() => sandbox.remove());
const pipePool = new PipePool(sandbox.folder('pipes'));
const host = createProcessHost({ env: sandbox.env, graceMs: 200, pipePool });

/** Starts a sleeper in a new session, as `setsid` does, which macOS lacks, and prints its pid. */
const ESCAPE = `node -e 'const child = child_process.spawn("sleep", ["600"], { detached: true, stdio: "inherit" });
  child.unref(); console.log(String(child.pid))'`;

const printedPids = (run: TestRun) => run.textOf('stdout').trim().split('\n').map(Number);
const living = async (pids: number[]) => (await listProcesses()).filter(({ pid }) => pids.includes(pid));

it('ends the whole tree: children that ignore SIGTERM, and orphans that left the group', async () => {
  const run = createTestRun(sandbox.work);
  const shell = host.runShell(run.context, `${ESCAPE}; trap '' TERM; sleep 600 & echo $!; echo $$; wait`);
  await eventually(async () => expect(await living(printedPids(run))).toHaveLength(3));
  run.abort('cancelled');
  expect(await shell).toMatchObject({ exitCode: null, signal: 'SIGKILL' });
  expect(await living(printedPids(run))).toEqual([]);
});

it('stops the whole tree while its run is frozen, lets it go on, and can end it meanwhile', async () => {
  const run = createTestRun(sandbox.work);
  const shell = host.runShell(run.context, `${ESCAPE}; echo $$; exec sleep 600`);
  await eventually(() => expect(printedPids(run)).toHaveLength(2));
  const states = () =>
    execFileSync('ps', ['-o', 'state=', '-p', printedPids(run).join()], { encoding: 'utf8' });
  for (const isFrozen of [true, false, true]) {
    run.freeze.set(isFrozen);
    await eventually(() => expect(states().match(/T/g) ?? []).toHaveLength(isFrozen ? 2 : 0));
  }
  run.abort('cancelled');
  await shell;
  expect(await living(printedPids(run))).toEqual([]);
});

it('lets a process clean up on SIGTERM', async () => {
  const run = createTestRun(sandbox.work);
  const patient = createProcessHost({ env: sandbox.env, graceMs: 60_000 });
  const shell = patient.runShell(
    run.context,
    `trap 'echo bye; exit 1' TERM; echo hi; while :; do sleep 0.1; done`,
  );
  await eventually(() => expect(run.textOf('stdout')).toBe('hi\n'));
  run.abort('timeout');
  expect(await shell).toMatchObject({ exitCode: 1, stdoutTail: 'hi\nbye' });
});

it.each([
  ['holds the pipes', 'sleep 600 & echo $!'],
  ['has closed the pipes', 'sleep 600 >/dev/null 2>&1 & echo $!'],
  ['holds the pipes from another session', ESCAPE],
])('ends a background child that %s, and does not wait for it', async (_name, command) => {
  const run = createTestRun(sandbox.work);
  expect(await host.runShell(run.context, command)).toMatchObject({
    exitCode: 0,
    stdoutTail: expect.stringMatching(/^\d+$/),
  });
  expect(await living(printedPids(run))).toEqual([]);
});

it('lets a command open its output by name, run after run', async () => {
  for (const word of ['first', 'second']) {
    const run = createTestRun(sandbox.work);
    await host.runShell(run.context, `echo ${word} > /dev/stdout; echo oops > /dev/stderr`);
    expect([run.textOf('stdout'), run.textOf('stderr')]).toEqual([`${word}\n`, 'oops\n']);
  }
});

it('loses no output of a command that exits while the spool is full', async () => {
  const run = createTestRun(sandbox.work);
  const write = (entry: TestRun['entries'][0]) =>
    run.context.write(entry).then(() => new Promise<void>(() => {}));
  await host.runShell({ ...run.context, write }, 'echo one; sleep 0.1; echo two');
  expect(run.textOf('stdout')).toBe('one\ntwo\n');
});

it('spawns a program that can be talked to and stopped', async () => {
  const task = host.spawn(createTestRun(sandbox.work).context, 'cat', []);
  task.stdin.write('ping');
  expect(String(await once(task.stdout, 'data'))).toBe('ping');
  await task.stop();
  expect(await task.exited).toEqual({ exitCode: null, signal: 'SIGTERM' });
});

it('rejects `exited` for a program that does not exist', async () => {
  const task = host.spawn(createTestRun(sandbox.work).context, 'no-such-program', []);
  await expect(task.exited).rejects.toMatchObject({ code: 'ENOENT' });
});
