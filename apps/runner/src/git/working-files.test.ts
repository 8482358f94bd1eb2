import type { Checkpoints } from '@muster/client/runner';
import type { Assignment, Outcome } from '@muster/contracts';
import { Sandbox } from '@muster/testing';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { BRANCH, resultOf, TestRepository } from './testing/test-repository';

const PREFIX = 'refs/muster/plan/a';

let sandbox: Sandbox;
let repo: TestRepository;
let base: string;
let session: NonNullable<Assignment['session']>;

beforeEach(async () => {
  sandbox = new Sandbox();
  repo = new TestRepository(sandbox);
  base = repo.commit('seq 9 > list; echo old > old; echo 1 > lock; echo "*.log" > .gitignore');
  await repo.branch();
  session = { id: randomUUID(), runNumber: 1, isSubAgent: false, token: 'token', mcpServers: {} };
});
afterEach(async () => {
  await repo.close();
  sandbox.remove();
});

type Act = (files: Checkpoints, sh: (script: string) => string) => unknown;

function agent(act: Act, options: Parameters<TestRepository['start']>[2] = {}) {
  return repo.start(
    'a',
    { kind: 'prompt', prompt: 'Work.' },
    {
      session,
      inner: async ({ checkpoints, directory: cwd }) => {
        const sh = (script: string) =>
          execFileSync('/bin/sh', ['-ec', script], { cwd, env: sandbox.env, stdio: 'pipe' })
            .toString()
            .trim();
        return (
          ((await act(checkpoints!, sh)) as Outcome | undefined) ?? {
            status: 'completed',
            result: { summary: '' },
          }
        );
      },
      ...options,
    },
  );
}

function subAgent(startFrom: string, script: string) {
  const id = randomUUID();
  return resultOf(
    agent((_, sh) => void sh(script), {
      runner: 'two',
      labels: undefined,
      session: { ...session, id, isSubAgent: true },
      workspace: { key: id, refPrefix: `${PREFIX}/${id}`, startFrom, isLastStage: true },
    }),
  );
}

async function landAnotherTask(script: string) {
  return resultOf(repo.merge('b', (await repo.execute('b', script)).commit));
}

it.each([
  [2, 'kept'],
  [3, 'gone'],
])('keeps the ignored files of a suspended run only for its next lease: %i', async (fence, expected) => {
  const runId = randomUUID();
  let checkpoint = '';
  const suspend: Act = async (files, sh) => {
    sh('echo kept > build.log; echo new > new');
    checkpoint = await files.save();
    return { status: 'suspended' };
  };
  await agent(suspend, { runId }).outcome;
  const goOn: Act = async (files, sh) => {
    await files.restore(checkpoint);
    return { status: 'completed', result: { summary: sh('cat build.log || echo gone') } };
  };
  expect(await resultOf(agent(goOn, { runId, fence }))).toMatchObject({
    summary: expected,
    filesCreated: ['new'],
  });
});

it('saves each state once, without copied or set-up files, and leaves git as the task had it', async () => {
  repo.sh('echo secret > .env');
  repo.workspace = { copy: ['.env'], setup: ['touch built'] };
  await resultOf(
    agent(async (files, sh) => {
      const status = sh('echo new > old; git init -q inner; touch inner/file; git status --short');
      const [first, ...others] = await Promise.all([files.save(), files.save(), files.save()]);

      expect(others).toEqual([first, first]);
      expect(repo.sh(`git rev-parse ${PREFIX}/attempt-1.1-checkpoint`)).toBe(first);
      expect(repo.sh(`git diff --name-only ${base} ${first}`).split('\n')).toEqual(['inner/file', 'old']);
      expect(sh('test -d inner/.git; git status --short')).toBe(status);
    }),
  );
});

it('restores any checkpoint on another runner, against its own base, once the branch has moved', async () => {
  repo.sh('echo secret > .env');
  repo.workspace = { copy: ['.env'], setup: ['touch built; echo 2 >> lock'] };
  let checkpoint = '';
  const first = agent(async (files, sh) => {
    sh('rm old; mkdir old; touch old/new kept.log; git add -f kept.log; echo 10 >> list');
    checkpoint = await files.save();
    sh('touch unrecorded');
    await files.save();
    return { status: 'suspended' };
  });
  expect(await first.outcome).toMatchObject({ status: 'suspended', result: { filesDeleted: ['old'] } });
  await landAnotherTask('touch later');

  const second = agent(
    async (files, sh) => {
      await files.restore(checkpoint);
      expect(sh('echo .env * old/*; cat .env lock')).toBe(
        '.env built kept.log list lock old old/new\nsecret\n1\n2',
      );
      expect(await files.save()).toBe(checkpoint);
      sh('touch last');
    },
    { runner: 'two', fence: 2 },
  );
  const result = await resultOf(second);
  expect(result).toMatchObject({
    baseCommit: base,
    filesCreated: ['kept.log', 'last', 'old/new'],
    filesModified: ['list'],
    filesDeleted: ['old'],
  });
  await resultOf(repo.merge('a', result.commit));
  expect(repo.filesIn(BRANCH)).toEqual([
    '.gitignore',
    'kept.log',
    'last',
    'later',
    'list',
    'lock',
    'old/new',
  ]);
  expect(repo.savedRefs()).toEqual([]);
});

it("absorbs sub-agents' changes, refuses one that conflicts, and drops their refs on landing", async () => {
  const parent = agent(async (files, sh) => {
    sh('echo draft > draft');
    const start = await files.save();
    const top = await subAgent(start, '(echo top; seq 2 9) > list; rm draft');
    const end = await subAgent(start, '(seq 8; echo end) > list');
    const rival = await subAgent(start, '(echo rival; seq 2 9) > list; touch extra');
    expect(top).toMatchObject({ baseCommit: start, filesDeleted: ['draft'] });

    expect(await Promise.all([top, end, top].map((change) => files.absorb(change)))).toEqual([{}, {}, {}]);
    expect((await files.absorb(rival)).conflict).toMatch(/conflicts in list\.[^]*rival/);
    expect(sh('echo * $(cat list)')).toBe('list lock old top 2 3 4 5 6 7 8 end');
  });
  const { commit, filesModified } = await resultOf(parent);

  expect(filesModified).toEqual(['list']);
  expect(repo.stateOf('worktrees', 'two')).toEqual([]);
  await resultOf(repo.merge('a', commit));
  expect(repo.savedRefs()).toEqual([]);
});

it('gives a sub-agent the files of a parent that has no branch', async () => {
  const offBranch = { branch: 'muster/never-made', offBranch: {} };
  const { commit } = await resultOf(agent((_, sh) => void sh('touch draft'), { workspace: offBranch }));
  const id = randomUUID();
  const child = agent((_, sh) => void sh('cp draft copy'), {
    labels: undefined,
    session: { ...session, id, isSubAgent: true },
    workspace: { ...offBranch, key: id, refPrefix: `${PREFIX}/${id}`, startFrom: commit, isLastStage: true },
  });
  expect(await resultOf(child)).toMatchObject({ baseCommit: commit, filesCreated: ['copy'] });
});

it('fails clearly on a checkpoint that is gone', async () => {
  expect(await agent((files) => files.restore('f'.repeat(40))).outcome).toMatchObject({
    failure: { reason: 'git_failed', message: expect.stringContaining('is no longer in') },
  });
});

describe('a resumed run', () => {
  const resume = (startFrom: string, act: Act) =>
    agent(act, {
      labels: undefined,
      session: { ...session, runNumber: 2 },
      workspace: { refPrefix: `${PREFIX}/resumed`, startFrom, isLastStage: true },
    });

  it('goes on at the same path, and reports the whole change', async () => {
    let path = '';
    const { commit } = await resultOf(agent((_, sh) => void (path = sh('touch first; pwd'))));
    await landAnotherTask('touch later');

    const run = resume(commit, (_, sh) => expect(sh('touch second; pwd')).toBe(path));
    expect(await resultOf(run)).toMatchObject({ baseCommit: base, filesCreated: ['first', 'second'] });
    expect(repo.stateOf('worktrees')).toEqual([]);
  });

  it.each([
    ['changed nothing', () => base],
    ['has lost its commit', () => 'f'.repeat(40)],
  ])('starts on the branch if the run before %s', async (_, startFrom) => {
    const run = resume(startFrom(), (_files, sh) => void sh('touch second'));
    expect(await resultOf(run)).toMatchObject({ baseCommit: base, filesCreated: ['second'] });
  });
});
