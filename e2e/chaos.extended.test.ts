import { eventually, REPOSITORY_ROOT, Sandbox } from '@muster/testing';
import { execa } from 'execa';
import { readdirSync, readFileSync } from 'node:fs';

let sandbox: Sandbox;

const chaos = (...args: string[]) =>
  execa('node', ['chaos/launch.mjs', 'chaos', '--seed', '1', ...args], {
    cwd: REPOSITORY_ROOT,
    env: { TMPDIR: sandbox.work },
    reject: false,
  });

function processesInSandbox() {
  return readdirSync('/proc').filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, 'utf8').includes(sandbox.work);
    } catch {
      return false;
    }
  });
}

beforeEach(() => (sandbox = new Sandbox()));
afterEach(() => sandbox.remove());

test.each(['sleep', 'full-disk', 'lost-runners'])(
  'the scenario %s ends with no violation',
  async (scenario) => {
    const { stdout } = await chaos('--scenario', scenario, '--json');
    expect(JSON.parse(stdout).scenarios[scenario].violations).toEqual([]);
  },
  600_000,
);

test('Ctrl-C leaves no process and no file', async () => {
  const running = chaos('--scenario', 'sleep');
  await eventually(() => expect(processesInSandbox().length).toBeGreaterThan(10));
  running.kill('SIGINT');
  expect((await running).exitCode).toBe(130);
  await eventually(() => expect(processesInSandbox()).toEqual([]));
  expect(readdirSync(sandbox.work)).toEqual([]);
});

test.each([
  ['--faults', '0', 'from 1 to 1000'],
  ['--scenario', 'slep', 'sleep'],
])('%s %s is refused', async (flag, value, advice) => {
  expect(await chaos(flag, value)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(advice) });
});
