import { Sandbox } from '@muster/testing';
import { readFileSync } from 'node:fs';
import { resultOf, TestRepository } from './testing/test-repository';

let sandbox: Sandbox;
let repo: TestRepository;
let log: string;

beforeEach(async () => {
  sandbox = new Sandbox();
  repo = new TestRepository(sandbox);
  log = sandbox.write('log', '');
  repo.commit('echo "*.tmp" > .gitignore; echo {} > package.json');
  await repo.branch();
});
afterEach(async () => {
  await repo.close();
  sandbox.remove();
});

const logging = (word: string) => `echo ${word} >> '${log}'`;
const logged = () => readFileSync(log, 'utf8').split('\n').filter(Boolean);

it('never checks an identical tree twice, on any runner', async () => {
  const checks = [logging('check')];
  const { commit } = await repo.execute('a', 'touch a');
  await resultOf(repo.verify('a', commit, checks));
  const merge = repo.merge('a', commit, checks, { runner: 'two' });
  await resultOf(merge);
  const checkpoint = await resultOf(repo.verify('end', undefined, [...checks, logging('suite')]));
  expect(logged()).toEqual(['check', 'suite']);
  expect(merge.textOf('note')).toContain('Skipped');
  expect(checkpoint.commit).toBe(commit);
});

it('repeats a passed check only for the files that a later one may need', async () => {
  await resultOf(repo.verify('one', undefined, ['touch built.tmp']));
  await resultOf(repo.verify('two', undefined, ['touch built.tmp', 'test -f built.tmp']));
});

it('tells checks apart by their environment, and by task where they read MUSTER_ variables', async () => {
  const own = [logging('$MUSTER_TASK_KEY')];
  for (const task of ['a', 'a', 'b']) await resultOf(repo.verify(task, undefined, own));
  for (const X of ['1', '1', '2']) await resultOf(repo.verify(X, undefined, [logging('$X')], { env: { X } }));
  expect(logged()).toEqual(['a', 'b', '1', '2']);
});

it('does not let a check pass on an ignored file that only the task had', async () => {
  const { commit } = await repo.execute('a', 'touch a needed.tmp');
  const run = repo.verify('a', commit, ['test -f needed.tmp']);
  expect(await run.outcome).toMatchObject({ failure: { reason: 'check_failed' } });
  expect(run.textOf('note')).toContain('needed.tmp');
  expect(repo.stateOf('worktrees')).toEqual([]);
});

it.each([
  ['once for all stages', 'touch a', 1],
  ['again after a manifest has changed', 'echo [] > package.json', 2],
  ['again after its output was deleted', 'rm -r deps; touch a', 2],
])('sets up %s, and commits nothing that a check leaves', async (_when, command, times) => {
  const other = await repo.execute('other', 'touch other');
  repo.workspace = { setup: [`mkdir deps && touch deps/x && ${logging('setup')}`] };
  const checks = ['test -f deps/x && test ! -e report && touch report && echo >> .gitignore'];
  const { commit } = await repo.execute('a', command);
  await resultOf(repo.verify('a', commit, checks));
  await resultOf(repo.merge('other', other.commit));
  const landed = await resultOf(repo.merge('a', commit, checks));
  expect(logged()).toHaveLength(times);
  expect([...landed.filesCreated, ...landed.filesModified]).toHaveLength(1);
});

it('checks from the pushed ref alone on another runner', async () => {
  await repo.execute('warm', 'true', { runner: 'two' });
  const { commit } = await repo.execute('a', 'touch a');
  await resultOf(repo.verify('a', commit, ['test -f a'], { runner: 'two' }));
});
