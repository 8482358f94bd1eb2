import { REPOSITORY_ROOT, Sandbox } from '@muster/testing';
import { readdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { findAdapter, installAdapter, installCommand } from './adapters';
import { PROFILES } from './profiles';

const MAKE_ADAPTER = 'mkdir -p "$3/node_modules/.bin" && cp "$0" "$3/node_modules/.bin/codex-acp"';

let sandbox: Sandbox;
beforeEach(() => (sandbox = new Sandbox()));
afterEach(() => sandbox.remove());

const machine = () => ({ env: sandbox.env, home: join(sandbox.root, 'my muster') });
const addProgram = (name: string, body: string) =>
  sandbox.write(join(sandbox.bin, name), `#!/bin/sh\n${body}\n`, 0o755);
const folders = () => readdirSync(join(machine().home, 'adapters'));

it('installs one copy, even when asked twice at once, and prefers it to one on PATH', async () => {
  addProgram('npm', MAKE_ADAPTER);
  addProgram('codex-acp', '');
  const paths = await Promise.all([installAdapter('codex', machine()), installAdapter('codex', machine())]);

  expect(paths).toEqual(Array(2).fill(await findAdapter('codex', machine())));
  expect(folders()).toEqual([`codex-${PROFILES.codex.adapter.version}`]);
});

it.each([
  [`${MAKE_ADAPTER}; echo "npm error ENOSPC" >&2; exit 1`, 'npm error ENOSPC'],
  ['true', 'without its command'],
])('leaves nothing behind when npm does: %s', async (script, cause) => {
  addProgram('npm', script);
  await expect(installAdapter('codex', machine())).rejects.toThrow(cause);
  expect(folders()).toEqual([]);
});

it('clears away what an interrupted install left, but not the draft of one that may still run', async () => {
  addProgram('npm', MAKE_ADAPTER);
  utimesSync(sandbox.folder('my muster/adapters/.installing-old'), 0, 0);
  sandbox.folder('my muster/adapters/.installing-new');
  await installAdapter('codex', machine());
  expect(folders().filter((name) => name.startsWith('.'))).toEqual(['.installing-new']);
});

it('says so when there is no npm', async () => {
  await expect(installAdapter('codex', machine())).rejects.toThrow('npm is not on PATH');
});

it('quotes the folder in the command that it suggests', () => {
  expect(installCommand('codex', "/it's here")).toContain(`--prefix '/it'\\''s here/adapters/codex-`);
});

it('installs the version of the Claude Code adapter that the tests run', () => {
  const { devDependencies } = JSON.parse(readFileSync(join(REPOSITORY_ROOT, 'package.json'), 'utf8'));
  const { adapter } = PROFILES['claude-code'];
  expect(devDependencies[adapter.package]).toBe(adapter.version);
});
