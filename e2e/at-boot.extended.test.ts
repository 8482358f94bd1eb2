import { Sandbox } from '@muster/testing';
import { execa } from 'execa';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';

const FOLDER = process.platform === 'darwin' ? 'home/Library/LaunchAgents' : 'home/.config/systemd/user';

let sandbox: Sandbox;
const installed = () =>
  readdirSync(join(sandbox.root, FOLDER)).map((name) => join(sandbox.root, FOLDER, name));

function addManagers(script: string) {
  for (const name of ['systemctl', 'loginctl', 'launchctl'])
    sandbox.write(join(sandbox.bin, name), `#!/bin/sh\n${script}\n`, 0o755);
}

beforeEach(() => (sandbox = new Sandbox()));
afterEach(() => sandbox.remove());

test('up --at-boot installs a user service with no key in it, and down --at-boot removes it', async () => {
  addManagers(`echo "$*" >> ${sandbox.root}/calls`);
  const options = { cwd: sandbox.folder('my 100% "work"'), env: { OPENAI_API_KEY: 'dummy-key' } };
  try {
    const up = await sandbox.muster(['up', '--at-boot', '--port', '0', '--no-runner'], options);
    expect(up).toMatchObject({
      exitCode: 0,
      stderr: expect.stringMatching(/lack OPENAI_API_KEY.*boot\.env/),
    });
    const [file = ''] = installed();
    expect(readFileSync(file, 'utf8')).toMatch(/up.*--port=0.*--no-runner/);
    expect(readFileSync(file, 'utf8')).not.toContain('dummy-key');
    expect(statSync(join(sandbox.env.MUSTER_HOME!, 'boot.env')).mode & 0o777).toBe(0o600);

    const analyze = which.sync('systemd-analyze', { nothrow: true });
    const verdict =
      analyze &&
      (await execa(analyze, ['verify', file], { env: sandbox.env, extendEnv: false, reject: false }));
    expect(verdict ? verdict.stderr : '').not.toContain('muster-');
  } finally {
    await sandbox.muster(['down', '--at-boot']);
  }
  expect(installed()).toEqual([]);
  expect(readFileSync(join(sandbox.root, 'calls'), 'utf8')).toMatch(
    /enable .*muster-[^]*(disable|bootout) .*muster-/,
  );
});

test('a service manager that refuses leaves nothing behind', async () => {
  addManagers('echo No session >&2; exit 1');
  expect(await sandbox.muster(['up', '--at-boot', '--port', '0'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/Nothing was installed.*No session/),
  });
  expect(installed()).toEqual([]);
});
