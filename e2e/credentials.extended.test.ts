import {
  findSecret,
  GitHubStandIn,
  GitLabStandIn,
  GitServer,
  Sandbox,
  startStack,
  type TestStack,
} from '@muster/testing';
import { execa } from 'execa';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';

const sandbox = new Sandbox();
let stack: TestStack;
let lab: GitServer;
let hub: GitServer;
let gitLab: GitLabStandIn;
let gitHub: GitHubStandIn;
let credentialId: string;

async function muster(...args: string[]) {
  const { exitCode, stdout, stderr } = await sandbox.muster([...args, '--json']);
  return { exitCode, stderr, ...JSON.parse(stdout) };
}
const sh = async (script: string) =>
  (await execa('sh', ['-ec', script], { cwd: sandbox.work, env: sandbox.env, extendEnv: false })).stdout;
const runPlan = (repo: string, plan: object) =>
  muster('run', sandbox.write('../plan.json', JSON.stringify(plan)), '--repo', repo);

beforeAll(async () => {
  [stack, lab, hub] = await Promise.all([
    startStack(sandbox),
    GitServer.start(sandbox),
    GitServer.start(sandbox),
  ]);
  gitLab = new GitLabStandIn(lab);
  gitHub = new GitHubStandIn(hub);
  const file = sandbox.write('../token', Buffer.from(`\uFEFF${lab.token}\r\n`, 'utf16le'));
  credentialId = (await muster('credentials', 'add', lab.host, '--name', 'Lab', '--file', file)).id;
  rmSync(file);
});
afterAll(async () => {
  await Promise.all([stack.stop(), lab.stop(), hub.stop()]);
  sandbox.remove();
});

test('a plan becomes one merge request, once it is up to date with its base and checked', async () => {
  const url = lab.create('team/app', 'echo one > shared');
  const tasks = [{ id: 'a', title: 'Greet @all', command: 'echo two > shared' }];
  const { branch } = await runPlan(url, { name: 'Greeting', verify: '! test -f broken', tasks });
  const tip = () => lab.git('team/app', 'rev-parse', branch);
  const landed = tip();

  lab.commit('team/app', 'echo three > shared');
  expect((await muster('pr')).error.message).toMatch(/conflicts with main in shared\. Nothing was changed/);
  lab.commit('team/app', 'echo one > shared; touch broken');
  expect((await muster('pr')).error.message).toMatch(/`! test -f broken` exited .* Nothing was pushed/);
  expect([tip(), gitLab.requests]).toEqual([landed, []]);

  const base = lab.commit('team/app', 'mv broken mended');
  const opened = await muster('pr', '--draft');
  expect(opened).toMatchObject({ exitCode: 0, created: true, draft: true, base: 'main', commit: tip() });
  expect(lab.git('team/app', 'log', '-1', '--format=%P', branch)).toBe(`${landed} ${base}`);
  expect(await muster('pr')).toMatchObject({ created: false, url: opened.url, commit: opened.commit });
  expect(gitLab.requests).toMatchObject([
    { title: 'Draft: Greeting: Greet @all', source_branch: branch, target_branch: 'main' },
  ]);
  expect(gitLab.requests[0]!.description).toContain('- `! test -f broken`');
  expect(gitLab.requests[0]!.description).not.toContain('@all');
});

test("a plan in a checkout goes to that checkout's remote, by gh or by a token, and leaves it alone", async () => {
  const url = hub.create('team/tool', 'touch first');
  const helper = `!f() { echo username=me; echo password=${hub.token}; }; f`;
  const settings = sandbox.write(
    '../home/.gitconfig',
    `[credential "http://${hub.host}"]\nhelper = "${helper}"\n`,
  );
  await sh(`git clone -q ${url} ../tool`);
  const { branch } = await runPlan('../tool', {
    name: 'Tool',
    tasks: [{ id: 'a', command: 'touch second' }],
  });
  hub.commit('team/tool', 'touch third');
  const state = () => sh('cd ../tool; git for-each-ref; git status --porcelain; cat .git/HEAD .git/config');
  const before = await state();

  const calls = join(sandbox.root, 'gh-calls');
  const gh = `#!/bin/sh\n{ echo "$@"; cat; } >> '${calls}'\ncase $2 in list) echo '[]';; create) echo ${url}/pull/7;; esac\n`;
  sandbox.write(join(sandbox.bin, 'gh'), gh, 0o755);
  expect(await muster('pr')).toMatchObject({ number: 7, created: true });
  expect(readFileSync(calls, 'utf8')).toContain(
    `pr create --repo=${hub.host}/team/tool --head=${branch} --base=main --title=Tool: touch second --body-file=-\n## Changes`,
  );
  expect(hub.git('team/tool', 'ls-tree', '--name-only', branch)).toBe('first\nsecond\nthird');

  rmSync(settings);
  await stack.client.createCredential({ name: 'Hub', type: 'token', host: hub.host, secret: hub.token });
  expect(await muster('pr')).toMatchObject({ url: `http://${hub.host}/team/tool/pull/1` });
  expect(gitHub.requests).toMatchObject([
    { head: branch, base: 'main', title: 'Tool: touch second', draft: false },
  ]);
  expect(await state()).toBe(before);
});

test('namespaces come from every page, through a rate limit, and a refusal names the credential', async () => {
  gitLab.mishaps.push([429, {}, { 'retry-after': '0' }]);
  expect(await stack.client.listNamespaces({ credentialId })).toEqual({ namespaces: gitLab.namespaces });

  gitLab.mishaps.push([401, { message: `${lab.token} has expired` }]);
  expect(await stack.client.listNamespaces({ credentialId })).toEqual({
    namespaces: [],
    error: expect.stringMatching(/401 \(\*\*\* has expired\)\. It used the stored credential "Lab"/),
  });
  gitLab.mishaps.push([302, {}, { location: `http://${hub.host}/api/v4/namespaces` }]);
  expect((await stack.client.listNamespaces({ credentialId })).error).toContain('follows no redirect');
});

test('a folder is pushed to GitLab without its private files, again and again, but over no other work', async () => {
  await sh('echo one > notes; echo A=1 > .env; echo "*.log" > .gitignore; touch build.log');
  const pushed = await muster('credentials', 'push-to-gitlab', 'lab', 'notes', '--namespace', 'group150');
  expect(pushed).toMatchObject({ success: true, repoUrl: `http://${lab.host}/group150/notes` });
  expect(lab.git('group150/notes', 'ls-tree', '--name-only', 'main')).toBe('.gitignore\nnotes');
  expect(existsSync(join(sandbox.work, '.git'))).toBe(false);

  const origin = { hostname: hostname(), directory: sandbox.work };
  const push = (fields = {}) =>
    stack.client.pushToGitLab({
      projectId: 'default',
      credentialId,
      repoName: 'notes',
      namespaceId: '151',
      origin,
      ...fields,
    });
  await sh('echo two > notes');
  expect(await push()).toMatchObject({ success: true, repoUrl: pushed.repoUrl });
  expect(lab.git('group150/notes', 'rev-list', '--count', 'main')).toBe('2');
  expect((await push({ visibility: 'public' })).error).toContain('is private and not public');
  lab.commit('group150/notes', 'touch theirs');
  expect(await push()).toMatchObject({ success: false, error: expect.stringContaining('holds other work') });
});

test('after a rotation, a repository goes from one host to another, each with its own token', async () => {
  const keys = () => readFileSync(join(sandbox.env.MUSTER_HOME!, 'credentials.key'), 'utf8');
  const oldKeys = keys();
  expect(await muster('credentials', 'rotate')).toMatchObject({ reencrypted: 2, unreadable: [] });
  expect(keys()).not.toContain(oldKeys);

  const gitConfig = { url: hub.create('team/moved', 'touch file') };
  const { id: projectId } = await stack.client.createProject({ name: 'Moved', gitConfig });
  expect(await stack.client.pushToGitLab({ projectId, credentialId, repoName: 'moved' })).toMatchObject({
    success: true,
  });
  expect(lab.git('me/moved', 'rev-parse', 'main')).toBe(hub.git('team/moved', 'rev-parse', 'main'));
  expect([[...lab.passwords], [...hub.passwords]]).toEqual([[lab.token], [hub.token]]);
});

test("no token is in any database, log, transcript or runner's file", async () => {
  sandbox.write('control', `Authorization: Basic ${btoa(`me:${lab.token}`)}`);
  expect(await findSecret(sandbox, lab.token, hub.token)).toEqual(['work/control']);
});
