import { eventually, Sandbox } from '@muster/testing';
import { isAlive } from './identity';
import { KeptProcess, restartDelayMs } from './kept-process';

const sandbox = new Sandbox();
afterAll(() => sandbox.remove());

function keep(program, args, listener = {}) {
  const deaths = [];
  const command = {
    program,
    args,
    cwd: sandbox.work,
    env: sandbox.env,
    stop: { signal: 'SIGTERM', graceMs: 5000 },
  };
  const kept = new KeptProcess({ name: 'worker', command }, sandbox.work, {
    onDeath: (error) => deaths.push(error.message),
    ...listener,
  });
  return { kept, deaths };
}

test('each death is told with the last words of that life, and followed by a new start', async () => {
  const { kept, deaths } = keep('/bin/sh', ['-c', 'echo . >> lives; echo life $(wc -l < lives) >&2; exit 3']);
  await eventually(() => expect(deaths.length).toBeGreaterThan(1));
  await kept.stop();
  expect(deaths[1]).toMatch(/^worker exited with code 3\. The end of .*worker\.log:\n {2}life 2$/);
});

test('a missing program is named', async () => {
  const { kept, deaths } = keep('/no/such/server', []);
  await eventually(() => expect(deaths[0]).toContain('/no/such/server ENOENT'));
  await kept.stop();
});

test('a stop is no death', async () => {
  const { kept, deaths } = keep('sleep', ['600']);
  await eventually(() => expect(kept.record).toBeDefined());
  await kept.stop();
  expect([isAlive(kept.record), deaths]).toEqual([false, []]);
});

test('a process that cannot be recorded is not left running', async () => {
  const started = [];
  const { kept, deaths } = keep('sleep', ['600'], {
    onStart() {
      started.push(kept.record);
      throw new Error('disk full');
    },
  });
  await eventually(() => expect(deaths[0]).toContain('disk full'));
  expect(isAlive(started[0])).toBe(false);
  await kept.stop();
});

test('the back-off doubles, up to ten seconds', () => {
  expect([1, 2, 3, 8, 5000].map(restartDelayMs)).toEqual([100, 200, 400, 10_000, 10_000]);
});
