import { REPOSITORY_ROOT, Sandbox } from '@muster/testing';

test('the quickstart starts a stack, runs to its end, and leaves nothing running', async () => {
  const sandbox = new Sandbox();
  try {
    const { exitCode, stdout } = await sandbox.muster(['run', 'examples/quickstart.yaml', '--port', '0'], {
      cwd: REPOSITORY_ROOT,
    });
    expect(stdout).toMatch(
      /\[report\] completed.*\d+ lines of source.*0 broken.*Plan completed.*muster logs/s,
    );
    expect(exitCode).toBe(0);
    expect(JSON.parse((await sandbox.muster(['status', '--json'])).stdout).processes).toEqual([]);
  } finally {
    await sandbox.muster(['down']);
    sandbox.remove();
  }
});
