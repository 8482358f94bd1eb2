import { Sandbox } from '@muster/testing';
import { join } from 'node:path';
import { createTestRun } from '../../testing/test-run';
import { BRANCH, resultOf, TestRepository } from '../testing/test-repository';

let sandbox: Sandbox;
let repo: TestRepository;
let url: string;

const work = (source) => ({ kind: 'publish', title: 'Publish', url, source }) as const;
const publish = (fields = {}) => repo.start('publish', work({ type: 'plan', checks: [], ...fields }));
const failureOf = async (run) => (await run.outcome).failure.message;
const pushed = (branch: string) => repo.sh(`git -C '${url}' ls-tree -r --name-only ${branch}`).split('\n');

beforeEach(() => {
  sandbox = new Sandbox();
  repo = new TestRepository(sandbox);
  url = join(sandbox.root, 'remote.git');
  repo.sh(`git init -q --bare -b trunk '${url}'`);
});
afterEach(async () => {
  await repo.close();
  sandbox.remove();
});

test("a reviewer's commits on the pushed branch are kept, and unpushed ones from before the plan are named", async () => {
  repo.commit('touch first');
  repo.sh(`git push -q '${url}' trunk; git switch -qc review`);
  repo.commit('touch review');
  repo.sh(`git push -q '${url}' review:${BRANCH}; git switch -q trunk`);
  const baseCommit = repo.commit('touch unpushed');
  repo.commit(`git switch -qc ${BRANCH}; touch task`);

  const result = await resultOf(publish({ baseCommit, startedFrom: 'v1' }));
  expect(result).toMatchObject({ baseBranch: 'trunk', summary: expect.stringContaining('go along: 1') });
  expect(pushed(BRANCH)).toEqual(['first', 'review', 'task', 'unpushed']);

  expect(await failureOf(publish({ base: 'nope' }))).toContain('has no branch "nope"');
  repo.sh(`git -C '${url}' branch -f trunk ${BRANCH}`);
  expect(await failureOf(publish())).toContain('nothing to propose');
  repo.workspace = { branch: 'trunk' };
  expect(await failureOf(publish({ base: BRANCH }))).toContain('worked on trunk itself');
});

test('a folder inside a repository is pushed without what that ignores, and a home folder not at all', async () => {
  repo.commit('mkdir app; echo private > .gitignore; touch app/tracked app/deleted app/private other');
  repo.sh('rm app/deleted; touch app/new');
  const pushFolder = (folder: string) => ({
    outcome: repo
      .runner()
      .execute(createTestRun(folder, { work: work({ type: 'project' }) }).context, jest.fn()),
  });

  expect(await failureOf(pushFolder(sandbox.root))).toContain("holds a home folder or Muster's data");
  expect((await pushFolder(join(repo.path, 'app')).outcome).status).toBe('completed');
  expect(pushed('main')).toEqual(['new', 'tracked']);
  await pushFolder(repo.path).outcome;
  expect(pushed('trunk')).toEqual(['.gitignore', 'app/deleted', 'app/tracked', 'other']);
});
