import { Sandbox } from '@muster/testing';
import { readdirSync, rmSync } from 'node:fs';
import { runFolder } from '../home';
import { lockHolder, tryLock } from './lock';

let sandbox: Sandbox;
beforeEach(() => void (sandbox = new Sandbox()));
afterEach(() => sandbox.remove());

test('a home has one holder at a time', () => {
  const lock = tryLock(sandbox.work, 'cleaner');
  expect(tryLock(sandbox.work, 'supervisor')).toBeUndefined();
  expect(lockHolder(sandbox.work)).toMatchObject({ pid: process.pid, role: 'cleaner' });

  lock.release();
  expect(lockHolder(sandbox.work)).toBeUndefined();
  expect(tryLock(sandbox.work, 'supervisor').isHeld()).toBe(true);
});

test.each([
  ['whose pid has been reused', JSON.stringify({ pid: process.pid, birth: 'earlier', role: 'supervisor' })],
  ['that a power cut emptied', ''],
])('a lock %s is taken over', (_what, content) => {
  sandbox.write('run/lock.9', content);
  expect(tryLock(sandbox.work, 'supervisor')).toBeDefined();
  expect(readdirSync(runFolder(sandbox.work))).toEqual(['lock.10']);
});

test('the holder can tell that its home was deleted', () => {
  const lock = tryLock(sandbox.work, 'supervisor');
  rmSync(sandbox.work, { recursive: true });
  expect(lock.isHeld()).toBe(false);
});
