import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { birthFromPs, identify, isAlive, terminate } from './identity';

const policy = { signal: 'SIGTERM', graceMs: 100 } as const;

async function idleProcess(setUp = '') {
  const child = spawn(process.execPath, ['-e', `${setUp}; console.log(); process.stdin.resume()`]);
  await once(child.stdout, 'data');
  return { child, identity: identify(child.pid)!, exit: once(child, 'exit') };
}

test('a process that only shares the pid is never signalled', async () => {
  const { child, identity, exit } = await idleProcess();
  await terminate({ pid: identity.pid, birth: 'an earlier process' }, policy);
  child.stdin.end();
  expect(await exit).toEqual([0, null]);
});

test('a process that ignores the signal is killed, whatever it calls itself', async () => {
  const { identity, exit } = await idleProcess(`process.title = 'a) Z (b'; process.on('SIGTERM', () => {})`);
  expect(isAlive(identity)).toBe(true);
  await terminate(identity, policy);
  expect(isAlive(identity)).toBe(false);
  expect(await exit).toEqual([null, 'SIGKILL']);
});

test('a suspended process is woken, so that it can stop cleanly', async () => {
  const { child, identity, exit } = await idleProcess(`process.on('SIGTERM', () => process.exit(7))`);
  child.kill('SIGSTOP');
  await terminate(identity, { ...policy, graceMs: 60_000 });
  expect(await exit).toEqual([7, null]);
});

(existsSync('/bin/ps') ? test : test.skip)('without /proc, ps tells the birth and the end', async () => {
  const { child, exit } = await idleProcess();
  expect(birthFromPs(child.pid)).toMatch(/\d\d:\d\d:\d\d \d{4}$/);
  child.stdin.end();
  await exit;
  expect(birthFromPs(child.pid)).toBeUndefined();
});
