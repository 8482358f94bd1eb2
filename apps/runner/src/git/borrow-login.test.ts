import { eventually, GitServer, Sandbox } from '@muster/testing';
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { BRANCH, resultOf, TestRepository } from './testing/test-repository';

let sandbox: Sandbox;
let server: GitServer;
let other: GitServer;
let repo: TestRepository;

const failureOfBranch = async () => (await repo.start('branch', { kind: 'branch' }).outcome)['failure'];

beforeEach(async () => {
  sandbox = new Sandbox();
  [server, other] = await Promise.all([GitServer.start(sandbox), GitServer.start(sandbox)]);
  repo = new TestRepository(sandbox);
  repo.workspace = { url: server.create('app', 'echo one > one.txt') };
  repo.credential = {
    id: randomUUID(),
    name: 'Ours',
    type: 'token',
    host: server.host,
    secret: server.token,
  };
});
afterEach(async () => {
  await Promise.all([repo.close(), server.stop(), other.stop()]);
  sandbox.remove();
});

test("a token lands work, and reaches no argument, environment or helper of the user's", async () => {
  const seen = join(sandbox.root, 'seen');
  rmSync(join(sandbox.bin, 'git'));
  const spy = `#!/bin/sh\n{ echo "$@"; env; } >> '${seen}'\nexec ${which.sync('git')} "$@"\n`;
  sandbox.write(join(sandbox.bin, 'git'), spy, 0o755);
  writeFileSync(join(sandbox.env.HOME!, '.gitconfig'), '[credential]\nhelper = store\n');

  await repo.branch();
  const { commit } = await repo.execute('a', `env >> '${seen}'; ! git fetch && echo two > two.txt`);
  await resultOf(repo.merge('a', commit, ['test -f two.txt']));

  expect(server.git('app', 'show', `${BRANCH}:two.txt`)).toBe('two');
  expect(readFileSync(seen, 'utf8')).toContain('credential-cache');
  expect(readFileSync(seen, 'utf8')).not.toContain(server.token);
  expect(existsSync(join(sandbox.env.HOME!, '.git-credentials'))).toBe(false);
});

test('a refused login names the credential, and a missing one says how to store it', async () => {
  repo.credential!.secret = 'an-expired-token';
  expect((await failureOfBranch()).message).toMatch(/used the stored credential "Ours" .* still valid/);
  repo.credential = null;
  expect((await failureOfBranch()).message).toContain('No stored credential was used');
});

test('the token follows no redirect', async () => {
  other.create('app', 'touch file');
  server.intercept = ({ url, headers }, response) =>
    Boolean(
      headers.authorization && response.writeHead(302, { location: `http://${other.host}${url}` }).end(),
    );
  expect((await failureOfBranch()).message).toContain('follows no redirect');
  expect(other.passwords).toEqual(new Set());
});

test("a submodule on the same host gets the token, and one on another gets the runner's own login", async () => {
  for (const [host, path] of [
    [server, 'near'],
    [other, 'far'],
  ] as const) {
    const url = host.create(path, `touch ${path}.txt`);
    const id = host.git(path, 'rev-parse', 'main');
    server.commit(
      'app',
      `git config -f .gitmodules submodule.${path}.path ${path}; git config -f .gitmodules submodule.${path}.url ${url}
       mkdir ${path}; git update-index --add --cacheinfo 160000,${id},${path}`,
    );
  }
  const helper = `!f() { echo username=me; echo password=${other.token}; }; f`;
  writeFileSync(join(sandbox.env.HOME!, '.gitconfig'), `[credential]\nhelper = "${helper}"\n`);

  await repo.branch();
  expect((await repo.execute('a', 'ls near far')).summary).toMatch(/far\.txt[^]*near\.txt/);
  expect([...other.passwords]).toEqual([other.token]);
  expect([...server.passwords]).toEqual([server.token]);
});

test('work that could not be pushed waits for the next run that borrows the token', async () => {
  await repo.branch();
  server.intercept = ({ url }, response) =>
    Boolean(url?.includes('receive-pack') && response.writeHead(503).end());
  expect((await repo.start('a', { kind: 'command', command: 'touch late' }).outcome).status).toBe('failed');
  server.intercept = () => false;
  const saved = () => server.git('app', 'for-each-ref', 'refs/muster');

  await repo.runner().recover();
  expect(saved()).toBe('');
  await repo.branch();
  await eventually(() => expect(saved()).toContain('refs/muster/plan/a/'));
});
