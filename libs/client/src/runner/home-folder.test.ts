import { Sandbox } from '@muster/testing';
import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { makeFolderIn } from './home-folder';

const sandbox = new Sandbox();
afterAll(() => sandbox.remove());

it('makes a folder, through a link that stays inside', async () => {
  symlinkSync(await makeFolderIn(sandbox.work, 'real'), join(sandbox.work, 'inside'));
  expect(await makeFolderIn(sandbox.work, 'inside/a/b')).toBe(join(sandbox.work, 'real/a/b'));
});

it('makes nothing beyond a link that leads outside', async () => {
  const outside = sandbox.folder('outside');
  symlinkSync(outside, join(sandbox.work, 'link'));
  symlinkSync(join(outside, 'missing'), join(sandbox.work, 'dangling'));
  await expect(makeFolderIn(sandbox.work, 'link/a')).rejects.toThrow('leads outside');
  await expect(makeFolderIn(sandbox.work, 'dangling/a')).rejects.toThrow();
  expect(readdirSync(outside)).toEqual([]);
});
