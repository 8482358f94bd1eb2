import { Sandbox } from '@muster/testing';
import { closeSync, readFileSync, writeSync } from 'node:fs';
import { logTail, openLog, rotateLogs } from './logs';

const sandbox = new Sandbox();
afterAll(() => sandbox.remove());

test('a log past its limit is rotated under its writer, and one at the limit is left alone', () => {
  const full = sandbox.write('full.log', '0123456789');
  const over = sandbox.write('over.log', 'x0123456789');
  const writer = openLog(over);

  rotateLogs(sandbox.work, 10);
  writeSync(writer, 'next');
  closeSync(writer);

  expect([full, over, `${over}.1`].map((file) => readFileSync(file, 'utf8'))).toEqual([
    '0123456789',
    'next',
    '0123456789',
  ]);
});

test("the tail leaves out an earlier start's lines", () => {
  const file = sandbox.write('tail.txt', 'earlier\nnow\n');
  expect(logTail(file, 'earlier\n'.length)).toBe('now');
});
