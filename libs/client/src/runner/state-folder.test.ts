import { Sandbox } from '@muster/testing';
import { existsSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { claimStateFolder } from './state-folder';

const sandbox = new Sandbox();
afterAll(() => sandbox.remove());

function signAs(stateDir: string, host: string) {
  const path = join(
    sandbox.folder(`${stateDir}/1`),
    `holder_${process.pid}_1_${host}_${crypto.randomUUID()}`,
  );
  writeFileSync(path, '');
  return path;
}

it('gives each living holder its own folder, and a successor the same id', () => {
  const stateDir = sandbox.folder('shared');
  const [first, second] = [claimStateFolder(stateDir), claimStateFolder(stateDir)];
  expect([basename(first.path), basename(second.path)]).toEqual(['1', '2']);
  expect(second.runnerId).not.toBe(first.runnerId);
  first.release();
  expect(claimStateFolder(stateDir)).toMatchObject({ path: first.path, runnerId: first.runnerId });
});

it('takes over from a dead holder whose pid another process now has', () => {
  signAs('reused', hostname());
  expect(basename(claimStateFolder(sandbox.folder('reused')).path)).toBe('1');
});

it('leaves a holder on another host alone until it has gone silent', () => {
  const holder = signAs('volume', 'another-container');
  expect(basename(claimStateFolder(sandbox.folder('volume')).path)).toBe('2');
  utimesSync(holder, 1, 1);
  expect(basename(claimStateFolder(sandbox.folder('volume')).path)).toBe('1');
});

it('removes a temporary folder on release', () => {
  const folder = claimStateFolder();
  expect(existsSync(folder.path)).toBe(true);
  folder.release();
  expect(existsSync(folder.path)).toBe(false);
});

it('says where it could not keep its state', () => {
  const file = sandbox.write('file', '');
  expect(() => claimStateFolder(file)).toThrow(`cannot keep its state in ${file}`);
});
