import type { Plan, PlanFileInput } from '@muster/contracts';
import { eventually, type MusterProcess, Sandbox, startStack, type TestStack } from '@muster/testing';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

const sandbox = new Sandbox();
const runners: MusterProcess[] = [];
let stack: TestStack;
let repo: string;
let repositories = 0;

/** Runs a script in the user's checkout. The runners get no git identity. */
function sh(script: string) {
  const identity = 'git() { command git -c user.name=Test -c user.email=test@localhost "$@"; }';
  const options = { cwd: repo, env: sandbox.env, stdio: 'pipe' } as const;
  return execFileSync('/bin/sh', ['-ec', `${identity}\n${script}`], options)
    .toString()
    .trim();
}

async function joinRunner(...args: string[]) {
  const runner = sandbox.muster(['runner', '--slots', '5', ...args], { env: sshEnv });
  runners.push(runner);
  let log = '';
  runner.stdout.on('data', (chunk) => (log += chunk));
  await eventually(() => expect(log).toContain('Runner online'));
  return { runner };
}

/** A script stands for ssh: it runs git's command on this machine. */
const sshEnv = {
  GIT_SSH: sandbox.write('ssh', '#!/bin/sh\nexec sh -c "git ${2#git-}"\n', 0o755),
  GIT_SSH_VARIANT: 'simple',
};
const muster = (...args: string[]) => sandbox.muster(args, { cwd: repo, env: sshEnv });

async function json<T = Plan>(...args: string[]) {
  const { stdout, stderr } = await muster(...args, '--json');
  if (!stdout.startsWith('{') || 'error' in JSON.parse(stdout)) throw new Error(stderr);
  return JSON.parse(stdout) as T;
}

function run(plan: PlanFileInput, ...args: string[]) {
  const file = sandbox.write(`plan-${repositories}.json`, JSON.stringify(plan));
  return json('run', file, ...(plan.repo ? [] : ['--repo', '.']), ...args);
}

function planOnce(plan: Plan, check: (now: Plan) => void) {
  return eventually(async () => {
    const now = await stack.client.getPlan({ projectId: plan.projectId, planId: plan.id });
    check(now);
    return now;
  });
}

const savedRefs = () => sh('git for-each-ref --format="%(refname)" refs/muster').split('\n').filter(Boolean);

/** Every byte of the checkout and of .git, but for the refs and objects that a push adds. */
function checkoutBytes() {
  const isPushed = /^\.git\/(objects|(logs\/)?refs\/(heads\/)?muster)\//;
  return readdirSync(repo, { recursive: true, encoding: 'utf8' })
    .filter((path) => !isPushed.test(path) && statSync(join(repo, path)).isFile())
    .map((path) => [path, statSync(join(repo, path)).mtimeMs, readFileSync(join(repo, path), 'base64')]);
}

/** A command that waits until `count` tasks have begun it, so that they all start from the same commit. */
function together(count: number) {
  const folder = sandbox.folder(`meeting-${repositories}`);
  return `touch ${folder}/$MUSTER_TASK_KEY; until [ $(ls ${folder} | wc -l) -ge ${count} ]; do sleep 0.05; done`;
}

beforeAll(async () => {
  stack = await startStack(sandbox, ['--no-runner']);
  await Promise.all([joinRunner(), joinRunner()]);
});

beforeEach(() => {
  repo = sandbox.folder(`my répo ${++repositories}`);
  sh('git init -q -b trunk; echo start > list; echo .env > .gitignore; git add .; git commit -qm Start');
});

afterAll(async () => {
  for (const runner of runners) runner.kill('SIGINT');
  await Promise.all(runners);
  await stack?.stop();
  sandbox.remove();
});

it('lands 20 tasks from two runners, some conflicting, and leaves a dirty checkout as it was', async () => {
  sh('echo staged >> list; git add list; echo unstaged >> list; echo mine > notes; echo KEY=1 > .env');
  const before = checkoutBytes();
  const verify = `! grep -q '<<<' list && for n in $(grep -v start list); do test -f "file $n" || exit 1; done`;
  const tasks = Array.from({ length: 20 }, (_, n) => ({
    id: `t${n}`,
    command: `${together(10)}; grep -q KEY .env && touch "file ${n}"${n % 4 === 0 ? ` && echo ${n} >> list` : ''}`,
  }));

  const plan = await run({ copy: '.env', defaults: { verify }, tasks });

  expect(plan.status).toBe('completed');
  expect(checkoutBytes()).toEqual(before);
  expect(plan.tasks.every(({ verified }) => verified)).toBe(true);
  expect(plan.tasks.some(({ attempts }) => attempts > 1)).toBe(true);
  expect(plan.tasks[4]!.result).toMatchObject({ filesCreated: ['file 4'], filesModified: ['list'] });
  const runs = await Promise.all(
    plan.tasks.map(({ runId }) => stack.client.getRun({ projectId: plan.projectId, runId: runId! })),
  );
  expect(new Set(runs.map(({ runnerId }) => runnerId)).size).toBe(2);

  const commits = sh(`git rev-list trunk..${plan.branch}`).split('\n');
  expect(commits.toSorted()).toEqual(plan.tasks.map(({ result }) => result!.commit).sort());
  sh('git clone -q . ../review');
  for (const commit of commits) sh(`cd ../review; git checkout -q ${commit}; ${verify}`);
  expect(sh(`git show ${plan.branch}:list | grep -v start | sort -n`)).toBe('0\n4\n8\n12\n16');
  expect(savedRefs()).toEqual([]);
  expect((await json<{ files: unknown[] }>('diff', '--stat')).files).toHaveLength(21);
  expect((await muster('diff', 't4')).stdout).toContain('\n+4');
});

it('sends back a task that passes alone and breaks together with another, using no retry', async () => {
  const command = `${together(2)}; port=1; ls *.port && port=2; echo $port > $MUSTER_TASK_KEY.port`;
  const verify = 'test $(cat *.port | wc -l) = $(sort -u *.port | wc -l)';
  const plan = await run({
    defaults: { verify, retries: 0 },
    tasks: ['a', 'b'].map((id) => ({ id, command })),
  });
  expect(plan.status).toBe('completed');
  expect(plan.tasks.map(({ attempts }) => attempts).sort()).toEqual([1, 2]);
  expect(sh(`git show ${plan.branch}:a.port ${plan.branch}:b.port | sort`)).toBe('1\n2');
});

it('waits, saying why, while its target is checked out', async () => {
  const plan = await run({ branch: 'trunk', tasks: [{ id: 'a', command: 'touch a' }] }, '--detach');
  await planOnce(plan, ({ tasks }) => expect(tasks[0]!.waitingFor).toContain(`checked out in ${repo}`));
  expect(sh('git log --format=%s')).toBe('Start');
  sh('git switch -q --detach');
  const { tasks } = await planOnce(plan, ({ status }) => expect(status).toBe('completed'));
  expect(tasks[0]!.verified).toBe(false);
  expect(sh('git ls-tree --name-only trunk a; ls')).toBe('a\nlist');
});

it("keeps a cancelled task's work in a remote, where diff shows it and gc clears it", async () => {
  const begun = join(sandbox.root, 'begun');
  const tasks = [
    { id: 'first', command: 'echo whole > done' },
    { id: 'slow', dependsOn: 'first', command: `echo half > draft; touch ${begun}; sleep 600` },
  ];
  const plan = await run({ repo: `host:${repo}`, tasks }, '--detach');
  await eventually(() => expect(existsSync(begun)).toBe(true));
  expect((await muster('gc', plan.id, '--yes')).exitCode).toBe(2);
  await muster('cancel', plan.id);
  await eventually(() => expect(savedRefs()).toHaveLength(1));

  const whole = await muster('diff');
  expect(whole.stdout).toContain('+whole');
  expect(whole.stdout).not.toContain('+half');
  expect(whole.stderr).toContain('slow, attempt 1');
  expect((await muster('diff', plan.id.slice(0, 8), 'slow')).stdout).toContain('+half');
  expect(await muster('diff', plan.id, 'slwo')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('"slow"'),
  });

  expect(await json('gc', plan.id, '--dry-run')).toMatchObject({
    refs: [{ task: 'slow', unmerged: true, deleted: false }],
  });
  expect(await muster('gc', '--all')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('--yes'),
  });
  expect(savedRefs()).toHaveLength(1);
  expect(await json('gc', plan.id, '--yes')).toMatchObject({ refs: [{ deleted: true }] });
  expect(savedRefs()).toEqual([]);
  expect(sh(`git show ${plan.branch}:done`)).toBe('whole');
});

it('lets a failing test land, and repairs the red checkpoint before going on', async () => {
  const log = sandbox.write('suite.log', '');
  const plan = await run({
    verify: `echo ran >> ${log}; sh test.sh`,
    repair: { command: 'touch feature' },
    tasks: [
      { id: 'test', command: 'echo "test -f feature" > test.sh' },
      { id: 'next', command: 'test -f feature' },
    ],
    checkpoints: [{ id: 'green', after: 'test', before: 'next' }],
  });
  expect(plan.status).toBe('completed');
  expect(plan.tasks.map(({ kind, verified }) => [kind, verified])).toEqual([
    ['task', true],
    ['task', true],
    ['repair', true],
  ]);
  // Red, then green. The final check meets the same tree again.
  expect(readFileSync(log, 'utf8')).toBe('ran\nran\n');
});

it('fails a plan whose checkpoint stays red', async () => {
  const repair = { command: 'echo more >> tried', attempts: 1 };
  const plan = await run({ verify: 'false', repair, tasks: [{ id: 'a', command: 'touch a' }] });
  expect(plan.status).toBe('failed');
  expect(sh(`git show ${plan.branch}:tried`)).toBe('more');
});

it('uses what muster init found for a plan that says nothing of it', async () => {
  sandbox.write(join(repo, 'Makefile'), 'lint:\n\ttest -s .env\n');
  sandbox.write(join(sandbox.bin, 'make'), '#!/bin/sh\ntest "$1" = lint && test -s .env\n', 0o755);
  sh('echo KEY=1 > .env; git add Makefile; git commit -qm Make');
  expect(await json('init')).toMatchObject({ copy: ['.env'], defaults: { verify: ['make lint'] } });
  sh('echo "# Mine" >> muster.yaml');
  expect(await muster('init')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('--force') });
  expect(sh('tail -1 muster.yaml')).toBe('# Mine');

  const plan = await run({ tasks: [{ id: 'a', command: 'touch a' }] });
  expect(plan.tasks).toMatchObject([{ status: 'completed', verified: true }]);
});

it('saves the work of a runner that was killed, once it starts again', async () => {
  const { runner: doomed } = await joinRunner('--tags', 'doomed');
  const begun = join(sandbox.root, 'doomed');
  const command = `test -e ${begun} && exit 1; echo precious > draft; touch ${begun}; sleep 600`;
  const plan = await run({ tasks: [{ id: 'a', tags: 'doomed', command }] }, '--detach');
  await eventually(() => expect(existsSync(begun)).toBe(true));
  doomed.kill('SIGKILL');
  await doomed;

  await joinRunner('--tags', 'doomed');
  await eventually(() => expect(savedRefs()).toHaveLength(1));
  expect((await muster('diff', plan.id, 'a')).stdout).toContain('+precious');
});
