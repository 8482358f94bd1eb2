import { eventually, Sandbox } from '@muster/testing';
import { BRANCH, resultOf, TestRepository } from './testing/test-repository';

let sandbox: Sandbox;
let repo: TestRepository;
let base: string;

beforeEach(async () => {
  sandbox = new Sandbox();
  repo = new TestRepository(sandbox);
  base = repo.commit('echo base > shared');
  await repo.branch();
});
afterEach(async () => {
  await repo.close();
  sandbox.remove();
});

const subjects = () =>
  repo.sh(`git log --reverse --format=%s ${base}..${BRANCH}`).split('\n').filter(Boolean);
const commitFromOutside = () =>
  repo.sh(`git branch -f ${BRANCH} $(git commit-tree -p ${BRANCH} -m Outside ${BRANCH}^{tree})`);

/** Lands task "a", and gives the commit of a task "b" that began before that. */
async function overtaken(a = 'touch a', b = 'touch b') {
  const [first, second] = await Promise.all([repo.execute('a', a), repo.execute('b', b)]);
  await resultOf(repo.merge('a', first.commit));
  return second.commit;
}

it('lands one commit for each task, and then removes its refs and worktree', async () => {
  const commit = await overtaken();
  const onto = repo.sh(`git rev-parse ${BRANCH}`);
  const result = await resultOf(repo.merge('b', commit, ['test -f a -a -f b']));
  expect(result).toMatchObject({
    commit: repo.sh(`git rev-parse ${BRANCH}`),
    baseCommit: onto,
    filesCreated: ['b'],
  });
  expect(repo.landings.at(-1)).toEqual({ commit: result.commit, onto });
  expect(subjects()).toEqual(['Do a', 'Do b']);
  expect([...repo.savedRefs(), ...repo.stateOf('worktrees')]).toEqual([]);
});

it('reports a conflict with its files and hunks, and keeps the work', async () => {
  const commit = await overtaken('echo one > shared', 'echo two > shared');
  expect(await repo.merge('b', commit).outcome).toMatchObject({
    failure: {
      reason: 'merge_conflict',
      message: expect.stringContaining('shared'),
      output: expect.stringMatching(/<<<<<<<.*one.*=======.*two.*>>>>>>>/s),
    },
  });
  expect(subjects()).toEqual(['Do a']);
  expect(repo.savedRefs()).toEqual(['refs/muster/plan/b/attempt-1.1']);
});

it('catches tasks that pass alone and break together', async () => {
  const commit = await overtaken();
  const checks = ['test ! -f a -o ! -f b'];
  await resultOf(repo.verify('b', commit, checks));
  expect(await repo.merge('b', commit, checks).outcome).toMatchObject({
    failure: { reason: 'check_failed' },
  });
  expect(subjects()).toEqual(['Do a']);
});

it('adds no commit for a change that the branch has already', async () => {
  const result = await resultOf(repo.merge('b', await overtaken('touch same', 'touch same')));
  expect(result.commit).toBe(result.baseCommit);
  expect(subjects()).toEqual(['Do a']);
  expect(repo.savedRefs()).toEqual([]);
});

it('lands nothing unless the landing is recorded, and stays landed when stopped after that', async () => {
  const { commit } = await repo.execute('a', 'touch a');
  repo.onLanding = () => false;
  expect(await repo.merge('a', commit).outcome).toEqual({ status: 'cancelled' });
  expect(subjects()).toEqual([]);

  const run = repo.merge('a', commit);
  repo.onLanding = () => {
    run.abort('cancelled');
    return true;
  };
  await resultOf(run);
  expect(subjects()).toEqual(['Do a']);
});

it('merges again when someone else moves the branch, but not for ever', async () => {
  const { commit } = await repo.execute('a', 'touch a');
  repo.onLanding = () => commitFromOutside() === '';
  expect(await repo.merge('a', commit).outcome).toMatchObject({ failure: { reason: 'git_failed' } });

  let moves = 0;
  repo.onLanding = () => moves++ > 0 || commitFromOutside() === '';
  await resultOf(repo.merge('a', commit));
  expect(subjects()).toEqual([...Array(6).fill('Outside'), 'Do a']);
});

it('finds out that a push arrived although its connection broke', async () => {
  const { commit } = await repo.execute('a', 'touch a');
  repo.hook('reference-transaction', 'if [ $1 = committed ] && grep -q refs/heads; then kill -9 $PPID; fi');
  await resultOf(repo.merge('a', commit));
  expect(subjects()).toEqual(['Do a']);
});

describe('the successor of a lost runner', () => {
  it.each([
    ['reports a landing that happened', (landed: string) => `git branch -f ${BRANCH} ${landed}`, true],
    ['repeats a push that did not happen', () => 'true', true],
    ['merges anew if the branch has moved', undefined, false],
  ])('%s', async (_what, meanwhile, isSameCommit) => {
    const commit = await overtaken();
    repo.onLanding = () => false;
    await repo.merge('b', commit).outcome;
    const landing = repo.landings.at(-1)!;
    if (meanwhile) repo.sh(meanwhile(landing.commit));
    else commitFromOutside();

    repo.onLanding = () => true;
    const result = await resultOf(repo.merge('b', commit, [], { runner: 'two', fence: 2, landing }));
    expect(result.commit === landing.commit).toBe(isSameCommit);
    expect(subjects().filter((subject) => subject !== 'Outside')).toEqual(['Do a', 'Do b']);
    expect(repo.savedRefs()).toEqual([]);
  });
});

describe('while the branch is checked out', () => {
  it('waits and says where, until it is free', async () => {
    const { commit } = await repo.execute('a', 'touch a');
    repo.sh(`git worktree add -q ../linked ${BRANCH}`);
    const run = repo.merge('a', commit);
    await eventually(() => expect(run.waits.join()).toMatch(/checked out in .*linked.*git switch/));
    expect(subjects()).toEqual([]);
    repo.sh('git -C ../linked switch -q --detach');
    await resultOf(run);
    expect(subjects()).toEqual(['Do a']);
  });

  it('never updates a working tree, even if it is checked out at the last moment, and can be cancelled', async () => {
    const { commit } = await repo.execute('a', 'touch a');
    repo.sh('git config receive.denyCurrentBranch updateInstead');
    repo.onLanding = () => repo.sh(`git switch -q ${BRANCH}`) === '';
    const run = repo.merge('a', commit);
    await eventually(() => expect(run.waits).toHaveLength(1));
    expect(repo.landings.at(-1)).toBeNull();
    run.abort('cancelled');
    expect(await run.outcome).toEqual({ status: 'cancelled' });
    expect(repo.sh('ls; git rev-parse HEAD')).toBe(`shared\n${base}`);
  });
});
