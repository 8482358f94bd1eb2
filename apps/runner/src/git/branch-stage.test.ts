import { Sandbox } from '@muster/testing';
import { join } from 'node:path';
import { BRANCH, resultOf, TestRepository } from './testing/test-repository';

let sandbox: Sandbox;
let repo: TestRepository;

beforeEach(() => {
  sandbox = new Sandbox();
  repo = new TestRepository(sandbox);
});
afterEach(async () => {
  await repo.close();
  sandbox.remove();
});

it('starts at HEAD, detached or not, and leaves an existing branch where it is', async () => {
  const first = repo.commit('echo 1 > a');
  repo.sh('git switch -q --detach');
  const detached = repo.commit('echo 2 > a');
  expect(await repo.branch()).toBe(detached);
  expect(await repo.branch({ base: first })).toBe(detached);
  expect(repo.sh(`git rev-parse ${BRANCH}`)).toBe(detached);
  expect(repo.cloneReports).toEqual(['cloning', 'ready']);
});

it.each(['path', 'remote URL'])('starts at a named branch, tag or commit of a %s', async (kind) => {
  const first = repo.commit('echo 1 > a');
  repo.sh('git branch old; git tag -a -m one v1');
  repo.commit('echo 2 > a');
  if (kind === 'remote URL') repo.reachOverSsh();
  for (const [index, base] of ['old', 'v1', first, first.slice(0, 8)].entries()) {
    expect(await repo.branch({ base, workspace: { branch: `b${index}` } })).toBe(first);
  }
  expect(await repo.start('branch', { kind: 'branch', base: 'nope' }).outcome).toMatchObject({
    failure: { reason: 'git_failed', message: expect.stringContaining('no branch, tag or commit "nope"') },
  });
});

it('agrees on one branch when two runners make it in a repository with no commits', async () => {
  const [one, two] = await Promise.all([repo.branch(), repo.branch({ runner: 'two' })]);
  expect(one).toBe(two);
  await resultOf(repo.merge('a', (await repo.execute('a', 'echo a > a')).commit));
  expect(repo.filesIn(BRANCH)).toEqual(['a']);
  expect(repo.sh('git branch --show-current; ls')).toBe('trunk');
});

it("uses a bare repository's only branch when its HEAD names another", async () => {
  const tip = repo.commit('echo 1 > a');
  repo.sh('git init -q --bare -b master ../bare; git push -q ../bare trunk');
  expect(await repo.branch({ workspace: { url: join(sandbox.root, 'bare') } })).toBe(tip);
});

it.each([
  ['a subfolder', 'git clone -q . ../other', 'other/sub'],
  ['a linked worktree', 'git worktree add -q ../other', 'other'],
  [
    'a partial clone',
    'git config uploadpack.allowFilter true; git clone -q --filter=blob:none --no-local . ../other',
    'other',
  ],
  ['a shallow clone', 'git clone -q --depth 1 --no-local . ../other', 'other'],
  [
    'a SHA-256 repository',
    'git init -q --object-format=sha256 ../other; cp -R sub ../other; cd ../other; git add .; git commit -qm x',
    'other',
  ],
])('lands work in %s', async (_kind, script, path) => {
  repo.commit('mkdir sub; echo 1 > sub/file');
  repo.commit('echo 2 > sub/file');
  repo.sh(script);
  repo.workspace = { url: join(sandbox.root, path) };
  await repo.branch();
  const [a, b] = await Promise.all([repo.execute('a', 'touch a'), repo.execute('b', 'touch b')]);
  await resultOf(repo.merge('a', a.commit));
  await resultOf(repo.merge('b', b.commit, [], { runner: 'two' }));
  expect(repo.sh(`git -C ../other ls-tree --name-only ${BRANCH}`)).toBe('a\nb\nsub');
  expect(repo.sh('git -C ../other for-each-ref refs/muster')).toBe('');
});

it('reports a clone that fails, and leaves none half made', async () => {
  repo.reachOverSsh();
  const { outcome } = repo.start('branch', { kind: 'branch' }, { workspace: { url: 'host:/missing' } });
  expect(await outcome).toMatchObject({
    failure: { reason: 'git_failed', message: expect.stringContaining('/missing') },
  });
  expect(repo.cloneReports).toEqual(['cloning', 'error']);
  expect(repo.stateOf('clones')).toEqual([]);
});

it('says what to do when another branch is in the way of its own', async () => {
  repo.commit('touch a');
  repo.sh('git branch muster');
  await expect(repo.branch()).rejects.toThrow(/one named .+muster.+ Set .+branch/);
});
