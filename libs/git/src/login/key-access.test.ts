import { Sandbox } from '@muster/testing';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import which from 'which';
import { Git } from '..';

const sandbox = new Sandbox();
afterAll(() => sandbox.remove());

test("a key is offered to its own host and port alone, through the user's own ssh, and is gone afterwards", async () => {
  for (const tool of ['ssh-agent', 'ssh-add']) symlinkSync(which.sync(tool), join(sandbox.bin, tool));
  const file = join(sandbox.root, 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', 'stored-key', '-f', file]);
  const credential = {
    id: 'id',
    name: 'Key',
    type: 'ssh',
    host: 'git.test:2222',
    secret: readFileSync(file, 'utf8'),
  } as const;
  rmSync(file);
  // Connects to nothing, and reports what ssh would have had.
  const report = `echo "$@"; SSH_AUTH_SOCK=$(echo "$2" | cut -d '"' -f 2) ssh-add -l; echo 'Permission denied (publickey).'`;
  const ssh = sandbox.write('ssh', `#!/bin/sh\n{ ${report}; } >&2\nexit 255\n`, 0o755);
  const git = new Git({ cwd: sandbox.work, env: { ...sandbox.env, GIT_SSH: ssh } }).as({
    credential,
    url: 'ssh://git@git.test:2222/app',
  });
  const offerTo = async (url: string) => (await git.attempt(['ls-remote', url])).stderr;

  const own = await offerTo('ssh://git@GIT.test:2222/other');
  expect(own).toMatch(/stored-key[^]*used the stored credential "Key"/);
  expect(own).not.toContain('StrictHostKeyChecking');
  expect(existsSync(dirname(/IdentityAgent="(.+?)"/.exec(own)![1]!))).toBe(false);
  expect(await offerTo('git@git.test:app')).not.toContain('Identity');
  expect(await offerTo('ssh://git.test@other.test:2222/app')).not.toContain('Identity');
});
