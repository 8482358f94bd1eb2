import { LIMITS, outcomeSchema, type Work } from '@muster/contracts';
import { Sandbox } from '@muster/testing';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createProcessHost } from '../processes';
import { createTestRun } from '../testing/test-run';
import { createShellExecutor } from './shell-executors';

const sandbox = new Sandbox();
afterAll(() => sandbox.remove());
const execute = createShellExecutor(createProcessHost({ env: sandbox.env }));

async function run(work: Work, directory = sandbox.work) {
  const testRun = createTestRun(directory, { work });
  return { ...testRun, outcome: outcomeSchema.parse(await execute(testRun.context)) };
}
const runCommand = (command: string) => run({ kind: 'command', command });

describe('a command', () => {
  it('completes with its standard output as the summary', async () => {
    const { outcome, textOf } = await runCommand('echo one; echo warning >&2; echo two');
    expect(outcome).toEqual({ status: 'completed', result: { summary: 'one\ntwo', exitCode: 0 } });
    expect([textOf('stdout'), textOf('stderr')]).toEqual(['one\ntwo\n', 'warning\n']);
  });

  it('fails with its exit code and output', async () => {
    expect((await runCommand('echo broken >&2; exit 3')).outcome).toEqual({
      status: 'failed',
      failure: { reason: 'exit_code', message: 'The command exited with code 3.', output: 'broken' },
      result: { summary: '', exitCode: 3 },
    });
  });

  it('names the signal that ended it', async () => {
    expect((await runCommand('kill -KILL $$')).outcome).toMatchObject({
      failure: { message: 'The command was ended by SIGKILL.' },
    });
  });

  it('is never read as an option of the shell', async () => {
    expect((await runCommand('-x')).outcome.result?.exitCode).toBe(127);
  });

  it('reads an empty standard input', async () => {
    expect((await runCommand('cat')).outcome.status).toBe('completed');
  });

  it('replaces NUL and invalid UTF-8, and joins a character that is split across writes', async () => {
    const { outcome } = await runCommand(String.raw`printf 'a\000b\377c\342\202'; sleep 0.1; printf '\254'`);
    expect(outcome.result?.summary).toBe('a\uFFFDb\uFFFDc€');
  });

  it('keeps only the tail of long output as the summary', async () => {
    const { outcome, textOf } = await runCommand('seq 100000');
    expect(outcome.result?.summary).toHaveLength(LIMITS.summary);
    expect(outcome.result?.summary).toMatch(/^….*\n100000$/s);
    expect(textOf('stdout').split('\n')).toHaveLength(100_001);
  });

  it('fails as spawn_failed when it cannot be started', async () => {
    const { outcome } = await run({ kind: 'command', command: 'true' }, join(sandbox.work, 'gone'));
    expect(outcome).toMatchObject({ failure: { reason: 'spawn_failed' } });
  });
});

describe('checks', () => {
  it('run in turn, each after a note', async () => {
    const { outcome, entries } = await run({ kind: 'verify', commands: ['echo a', 'echo b'] });
    expect(outcome.status).toBe('completed');
    expect(entries.map(({ text }) => text)).toEqual(['Checking: echo a', 'a\n', 'Checking: echo b', 'b\n']);
  });

  it('stop at the first that fails, and name it', async () => {
    const { outcome } = await run({ kind: 'verify', commands: ['true', 'echo no; false', 'touch late'] });
    expect(outcome).toMatchObject({
      failure: { reason: 'check_failed', message: expect.stringContaining('`echo no; false`'), output: 'no' },
    });
    expect(existsSync(join(sandbox.work, 'late'))).toBe(false);
  });
});
