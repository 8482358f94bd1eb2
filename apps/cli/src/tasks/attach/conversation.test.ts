import { Sandbox } from '@muster/testing';
import { readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { resumeCommand } from './conversation';

let sandbox: Sandbox;
beforeEach(() => {
  sandbox = new Sandbox();
  for (const name of ['claude', 'codex']) sandbox.write(join(sandbox.bin, name), '#!/bin/sh\n', 0o755);
});
afterEach(() => sandbox.remove());

const inHome = (path: string) => join(sandbox.env.HOME, path);

test("Claude Code's conversation follows the work to its new folder, and what is added there is kept", async () => {
  const original = sandbox.write(inHome('.claude/projects/-old-worktree/s-1.jsonl'), 'first');
  utimesSync(original, 1, 1);
  const moved = inHome(`.claude/projects/${sandbox.work.replace(/[^a-zA-Z0-9]/g, '-')}/s-1.jsonl`);
  expect(await resumeCommand('s-1', sandbox.work, sandbox.env)).toEqual([
    join(sandbox.bin, 'claude'),
    '--resume',
    's-1',
  ]);
  expect(readFileSync(moved, 'utf8')).toBe('first');
  sandbox.write(moved, 'first, second');
  await resumeCommand('s-1', sandbox.work, sandbox.env);
  expect(readFileSync(moved, 'utf8')).toBe('first, second');
});

test('only a conversation that this machine holds is resumed', async () => {
  sandbox.write(inHome('.codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-s-2.jsonl'), '');
  expect(await resumeCommand('s-2', sandbox.work, sandbox.env)).toContain('resume');
  expect(await resumeCommand('s-3', sandbox.work, sandbox.env)).toBeUndefined();
});
