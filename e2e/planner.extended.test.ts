import { DEFAULT_DRAFT_BUDGET, type Plan, type PlanDraft, type PlannerAnswer } from '@muster/contracts';
import {
  addScriptedAgent,
  eventually,
  type ModelRequest,
  type ModelScript,
  type ModelServer,
  MUSTER_BIN,
  Sandbox,
  startModelServer,
  startStack,
  type TestStack,
} from '@muster/testing';
import { execa } from 'execa';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import which from 'which';
import { parse } from 'yaml';

const sandbox = new Sandbox();
/** By the name of the model, which each test has to itself. */
const scripts = new Map<string, ModelScript>();
let server: ModelServer;
let stack: TestStack;

beforeAll(async () => {
  server = await startModelServer((request) => scripts.get(request.model)!(request));
  Object.assign(sandbox.env, server.env);
  stack = await startStack(sandbox, []);
});

afterAll(async () => {
  await stack?.stop();
  await server.close();
  sandbox.remove();
});

const git = (cwd: string, ...args: string[]) =>
  execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
    cwd,
    env: sandbox.env,
    encoding: 'utf8',
  }).trim();

const task = (id: string, dependsOn: string[] = []) => ({
  id,
  title: `Write ${id}`,
  prompt: `Create the file ${id}.txt`,
  dependsOn,
  agent: 'auto',
  verify: [`test -f ${id}.txt`],
  acceptance: [`${id}.txt exists`],
});
const TWO_TASKS: PlannerAnswer = { name: 'Two files', tasks: [task('one'), task('two', ['one'])] };
const json = (answer: object) => ({ text: JSON.stringify(answer) });
const isPlanning = ({ prompt }: ModelRequest) => prompt.includes('Turn this change into a plan');
const plannings = (model: string) => server.requests.filter((r) => r.model === model && isPlanning(r));

const work: ModelScript = ({ prompt, toolResults }) => {
  if (prompt.includes('"verdict"')) return json({ reason: 'It is there.', verdict: 'accept' });
  if (toolResults.length > 0) return { text: 'Done.' };
  const path = /Create the file (\S+)/.exec(prompt)![1];
  return { toolCalls: [{ name: 'write_file', input: { path, content: 'text\n' } }] };
};

function repository(name: string, files: Record<string, string>) {
  for (const [file, text] of Object.entries(files)) sandbox.write(join(name, file), text);
  const root = join(sandbox.work, name);
  git(root, 'init', '-q', '-b', 'main');
  git(root, 'add', '.');
  git(root, 'commit', '-qm', 'Start');
  return { root, flags: ['--repo', root, '--project', name] };
}

/** A repository whose muster.yaml has one agent, on a model that plans as `plan` says. */
function withTeam(name: string, plan: ModelScript = () => json(TWO_TASKS), others: ModelScript = work) {
  scripts.set(name, (request) => (isPlanning(request) ? plan : others)(request));
  const agents = { dev: { provider: 'anthropic', model: name, description: 'Writes text files.' } };
  return repository(name, { 'muster.yaml': JSON.stringify({ agents }), 'README.md': 'The word is quince.' });
}

const plansOf = async (projectId: string) => (await stack.client.searchPlans({ projectId })).items;

function onTerminal(args: string[], env: Record<string, string> = {}) {
  const command = [process.execPath, MUSTER_BIN, ...args];
  const scriptArgs =
    process.platform === 'darwin'
      ? ['-q', '/dev/null', ...command]
      : ['-qec', `${which.sync('stty')} cols 200 rows 50; exec '${command.join("' '")}'`, '/dev/null'];
  const options = { cwd: sandbox.work, env: { ...sandbox.env, TERM: 'xterm', ...env } };
  const child = execa(which.sync('script'), scriptArgs, { ...options, extendEnv: false, reject: false });
  let output = '';
  let seen = 0;
  child.stdout.on('data', (chunk) => (output += chunk));
  const screen = () => stripVTControlCharacters(output);
  return {
    child,
    screen,
    /** Types once the question has appeared, after all that was answered before. */
    async answer(question: string, keys: string) {
      await eventually(() => expect(screen().slice(seen)).toContain(`◆  ${question}`));
      child.stdin.write(`${keys}\r`);
      await eventually(() => expect(screen().slice(seen)).toContain(`◇  ${question}`));
      seen = screen().indexOf(`◇  ${question}`, seen) + 1;
    },
  };
}
const DOWN = '\x1b[B';

test('goes from a sentence to a branch, within what the planning left of the budget', async () => {
  const { root, flags } = withTeam('whole', ({ toolResults }) =>
    toolResults.length > 0
      ? json(TWO_TASKS)
      : { toolCalls: [{ name: 'read_file', input: { path: 'README.md' } }] },
  );
  const args = [
    'do',
    'add two files',
    ...flags,
    '--budget',
    'tokens=1M',
    '--verify',
    'true',
    '--yes',
    '--json',
  ];
  const { stdout, stderr, exitCode } = await sandbox.muster(args);

  expect({ exitCode, stderr }).toMatchObject({ exitCode: 0 });
  expect(stderr).toContain('$ test -f two.txt');
  expect(stderr).toContain('999,760 tokens');
  const plan = JSON.parse(stdout) as Plan;
  expect(git(root, 'ls-tree', '--name-only', plan.branch!)).toMatch(/one.txt\ntwo.txt/);
  const [first, second] = plannings('whole');
  expect(first!.prompt).toContain('Writes text files.');
  expect(first!.tools).not.toContain('write_file');
  expect(second!.toolResults[0]!.text).toContain('quince');
});

test('saves a plan that "muster run" accepts, after a cycle is sent back, and leaves no ref', async () => {
  const cycle = { ...TWO_TASKS, tasks: [task('one', ['two']), task('two', ['one'])] };
  const { root, flags } = withTeam('saved', ({ prompt }) =>
    json(prompt.includes('not valid') ? TWO_TASKS : cycle),
  );
  sandbox.write('wish.md', '\uFEFFadd two\r\nfiles\r\n');
  const saved = await sandbox.muster(['do', '--file', 'wish.md', ...flags, '--save', 'saved.yaml']);

  expect(saved).toMatchObject({ exitCode: 0 });
  expect(plannings('saved').at(-1)!.prompt).toMatch(/cycle|circle/i);
  expect(parse(readFileSync(join(sandbox.work, 'saved.yaml'), 'utf8'))).toMatchObject({
    description: 'add two\nfiles',
    defaults: { triage: true },
    tasks: [{ agent: 'auto', acceptance: ['one.txt exists'] }, { dependsOn: ['one'] }],
  });
  expect(await sandbox.muster(['run', 'saved.yaml', '--dry-run'])).toMatchObject({ exitCode: 0 });
  expect(git(root, 'for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  expect(await plansOf('saved')).toEqual([]);
});

test('spends nothing on a request whose plan could not be used', async () => {
  const { flags } = withTeam('refused');
  sandbox.write('taken.yaml', 'mine');
  for (const [more, message] of [
    [[], 'no terminal'],
    [['--save', 'taken.yaml'], 'exists already'],
    [['--yes', '--agent', 'deb'], 'Did you mean "dev"'],
    [['--yes', '--budget', 'lots'], '--budget'],
  ] as const) {
    const { exitCode, stderr } = await sandbox.muster(['do', 'anything', ...flags, ...more]);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
  }
  expect(plannings('refused')).toEqual([]);
});

test('ends without a terminal when a budget stops the planner or the plan', async () => {
  const busy: ModelScript = () => ({ toolCalls: [{ name: 'list_files', input: {} }] });
  const { flags } = withTeam('poor', undefined, busy);
  const within = (budget: string) =>
    sandbox.muster(['do', 'anything', ...flags, '--yes', '--budget', budget]);

  expect(await within('tokens=100')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('reached a budget'),
  });
  expect(await within('usd=1')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('price') });
  expect(plannings('poor')).toEqual([]);

  scripts.set('poor', (request) =>
    isPlanning(request)
      ? json({ ...TWO_TASKS, tasks: [{ ...task('one'), prompt: 'x'.repeat(19_000) }] })
      : busy(request),
  );
  expect(await within('tokens=25k')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('paused at its budget'),
  });
});

test("drafts one task with the repository's checks when no model is at hand, and says so", async () => {
  const { flags } = repository('bare', { 'package.json': '{"scripts": {"test": "node --test"}}' });
  const child = execa(process.execPath, [MUSTER_BIN, 'do', '-', ...flags, '--dry-run', '--json'], {
    // Named so, the stack is taken for a remote one, and the model's key for no login to a coding agent.
    env: { ...sandbox.env, MUSTER_URL: stack.connection.url, MUSTER_TOKEN: stack.connection.token },
    extendEnv: false,
    input: 'add rate limiting\n',
  });
  const { stdout, stderr } = await child;

  expect(stderr).toContain('No model is at hand');
  const { draftedBy, plan } = JSON.parse(stdout) as PlanDraft;
  expect(draftedBy).toBe('rules');
  expect(plan!.tasks).toMatchObject([{ prompt: 'add rate limiting' }]);
  expect(JSON.stringify(plan)).toContain('npm test');
});

test('lets a person mend a faulty edit, ask for changes, and run the result', async () => {
  const { root, flags } = withTeam('asked', ({ prompt }) =>
    json(prompt.includes('only three') ? { name: 'Third', tasks: [task('three')] } : TWO_TASKS),
  );
  const editor = sandbox.write(
    'editor.sh',
    `if grep -q nowhere "$1"; then sed 's/nowhere/one/' "$1"; else sed 's/\\[one\\]/[nowhere]/; s/Write one/Mine/' "$1"; fi > edit.tmp; mv edit.tmp "$1"`,
  );
  const terminal = onTerminal(['do', 'add two files', ...flags], { EDITOR: `sh ${editor}` });
  try {
    await terminal.answer('A model wrote this plan', DOWN);
    await terminal.answer('The plan cannot run as it is', '');
    await terminal.answer('A model wrote this plan', DOWN + DOWN);
    await terminal.answer('What should change?', 'only three');
    await terminal.answer('A model wrote this plan', '');
    expect((await terminal.child).exitCode).toBe(0);
  } finally {
    terminal.child.kill();
  }

  expect(terminal.screen()).toMatch(/yaml:\d+:\d+: .*nowhere/);
  expect(terminal.screen()).toContain('one: Mine');
  expect(plannings('asked').at(-1)!.prompt).toContain('title: Mine');
  expect(git(root, 'ls-tree', '--name-only', (await plansOf('asked'))[0]!.branch!)).toContain('three.txt');
  expect(existsSync(join(root, 'three.txt'))).toBe(false);
});

test('gives an agent tasks that add_tasks takes, at the cost of its own budget', async () => {
  const projectId = 'tool';
  scripts.set(projectId, (request) => {
    if (isPlanning(request)) return json(TWO_TASKS);
    if (!request.prompt.includes('Split it up')) return work(request);
    const [drafted, added] = request.toolResults;
    if (added) return { text: added.text };
    return drafted
      ? { toolCalls: [{ name: 'add_tasks', input: { tasks: JSON.parse(drafted.text).tasks } }] }
      : { toolCalls: [{ name: 'draft_plan', input: { description: 'add two files' } }] };
  });
  const { client } = stack;
  await client.createProject({ id: projectId, name: 'Tool' });
  await client.createAgent({
    projectId,
    id: 'dev',
    provider: 'anthropic',
    model: projectId,
    permissions: { canRunCommands: true },
  });
  const { id: runId } = await client.createRun({
    projectId,
    agent: 'dev',
    prompt: 'Split it up',
    budget: { tokens: 1e6 },
  });

  const run = await eventually(async () => {
    const now = await client.getRun({ projectId, runId });
    expect([now.status, now.waitingFor]).toEqual(['completed', null]);
    return now;
  });
  expect(JSON.parse(run.result!.summary)).toMatchObject({
    tasks: [{ key: 'one' }, { key: 'two', status: 'blocked' }],
  });
  const { items } = await client.listBudgets({ projectId });
  expect(items.find(({ id }) => id === runId)!.spent.tokens).toBe(4 * 120);
});

test('serves drafts through the API: once for a key, within their project, and with their error', async () => {
  const projectId = 'api';
  scripts.set(projectId, ({ prompt }) => (prompt.includes('Garble it') ? { text: 'No.' } : json(TWO_TASKS)));
  const { client } = stack;
  await client.createProject({ id: projectId, name: 'API' });
  const settings = { agents: { 'muster-planner': { provider: 'anthropic' as const, model: projectId } } };
  const ended = ({ id: draftId }: PlanDraft) =>
    eventually(async () => {
      const draft = await client.getDraft({ projectId, draftId });
      expect(draft.status).not.toBe('drafting');
      return draft;
    });
  const create = () =>
    client.createDraft({ projectId, description: 'add two files', settings }, { idempotencyKey: 'once' });

  const first = await ended(await create());
  expect(first).toMatchObject({ status: 'ready', draftedBy: 'planner', spent: { tokens: 120 } });
  expect((await create()).id).toBe(first.id);
  const second = await ended(await client.createDraft({ projectId, revises: first.id, feedback: 'Shorter' }));
  expect(second.plan!.budget!.tokens).toBe(DEFAULT_DRAFT_BUDGET.tokens - 240);
  const third = await ended(
    await client.createDraft({ projectId, revises: second.id, feedback: 'Garble it' }),
  );
  expect(third).toMatchObject({
    status: 'failed',
    plan: null,
    error: expect.stringContaining('no valid answer'),
  });

  await client.createProject({ id: 'other', name: 'Other' });
  await expect(client.getDraft({ projectId: 'other', draftId: first.id })).rejects.toMatchObject({
    code: 'not_found',
  });
  await expect(client.createDraft({ projectId, description: 'it', repo: 'relative' })).rejects.toThrow(
    'absolute',
  );
});

test('starts a stack, plans with the coding agent of the machine, and stops the stack', async () => {
  const machine = new Sandbox();
  addScriptedAgent(machine);
  const env = { ANTHROPIC_API_KEY: 'dummy-model-key' };
  try {
    const acted = JSON.stringify([{ say: JSON.stringify(TWO_TASKS) }]);
    const drafted = await machine.muster(['do', acted, '--port', '0', '--dry-run', '--json'], { env });
    expect(drafted).toMatchObject({ exitCode: 0 });
    expect(JSON.parse(drafted.stdout)).toMatchObject({ draftedBy: 'planner', plan: { name: 'Two files' } });
    expect((await machine.muster(['status'])).exitCode).toBe(1);
  } finally {
    await machine.muster(['down']);
    machine.remove();
  }
});
