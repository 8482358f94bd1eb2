import type { Plan } from '@muster/contracts';
import {
  addRealAgent,
  addScriptedAgent,
  canIsolateNetwork,
  eventually,
  type ModelScript,
  type ModelServer,
  Sandbox,
  startModelServer,
  startStack,
  type TestStack,
} from '@muster/testing';
import { execFileSync } from 'node:child_process';

const sandbox = new Sandbox();
let script: ModelScript;
let server: ModelServer;
let stack: TestStack;

const environment = () => ({
  ...server.env,
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_MAX_RETRIES: '0',
});

beforeAll(async () => {
  server = await startModelServer((request) => script(request));
  addScriptedAgent(sandbox);
  stack = await startStack(sandbox, ['--slots', '1'], environment());
});
afterAll(async () => {
  await stack?.stop();
  await server.close();
  sandbox.remove();
});

const agents = { ada: { provider: 'anthropic', model: 'scripted' } };
const json = async (...args: string[]) => JSON.parse((await sandbox.muster([...args, '--json'])).stdout);
const planFile = (plan: object) =>
  sandbox.write('plan.json', JSON.stringify({ name: 'held', agents, ...plan }));

it('holds a plan at a rate limit through a restart, lets a command by, and goes on with its files and no retry', async () => {
  const repository = sandbox.folder('repository');
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], {
      cwd: repository,
      encoding: 'utf8',
    });
  git('init', '-q');
  git('commit', '-q', '--allow-empty', '-m', 'Start');
  let isLimited = true;
  script = ({ toolResults }) => {
    if (toolResults.length === 0)
      return { toolCalls: [{ name: 'write_file', input: { path: 'a.txt', content: 'kept' } }] };
    return isLimited
      ? { status: 429, message: 'Slow down.', headers: { 'retry-after': '3600' } }
      : { text: 'Done.' };
  };
  const tasks = [
    { id: 'one', prompt: 'One.', agent: 'ada', retries: 0 },
    { id: 'two', prompt: 'Two.', agent: 'ada', retries: 0 },
    { id: 'command', command: 'true' },
  ];
  const { projectId, id: planId } = await json('run', planFile({ tasks }), '--repo', repository, '--detach');
  const plan = (): Promise<Plan> => stack.client.getPlan({ projectId, planId });
  const held = { waitingFor: expect.stringMatching(/anthropic:.* resumes at/) };
  await eventually(async () =>
    expect((await plan()).tasks).toMatchObject([held, held, { status: 'completed' }]),
  );

  await stack.stop();
  stack = await startStack(sandbox, ['--slots', '1'], environment());
  expect((await sandbox.muster(['holds'])).stdout).toMatch(/rate limit +in 59m.* 2/);
  expect(server.requests).toHaveLength(2);

  isLimited = false;
  const [hold] = (await json('holds')).items;
  expect(await json('holds', 'release', hold.id.slice(0, 8))).toMatchObject({ waitingRuns: 2 });
  await eventually(async () => expect((await plan()).status).toBe('completed'));
  expect((await plan()).tasks.map(({ attempts }) => attempts)).toEqual([1, 1, 1]);
  expect(server.requests).toHaveLength(5);
  expect(git('show', `${(await plan()).branch}:a.txt`)).toBe('kept');
});

it("resumes a coding agent's conversation by itself when its usage window has passed", async () => {
  const prompt = JSON.stringify([
    { update: { sessionUpdate: 'tool_call', toolCallId: 't', title: 'Read', status: 'completed' } },
    { say: "You've hit your usage limit. Try again in 2 seconds." },
  ]);
  expect(
    (await json('run', planFile({ tasks: [{ id: 'work', prompt, agent: 'claude-code', retries: 0 }] })))
      .tasks,
  ).toMatchObject([
    {
      status: 'completed',
      attempts: 1,
      result: { summary: expect.stringContaining('Go on with your task') },
    },
  ]);
  expect((await json('holds')).items).toEqual([]);
});

it('fails at once on a bad key, tells a person, and ends the hold when the key works', async () => {
  script = () => ({ status: 401, message: 'Bad key.' });
  const file = planFile({ tasks: ['one', 'two'].map((id) => ({ id, prompt: 'Work.', agent: 'ada' })) });
  expect((await json('run', file)).tasks).toMatchObject(Array(2).fill({ status: 'failed', attempts: 1 }));
  expect((await json('holds')).items).toMatchObject([{ cause: 'bad_key', resumesAt: null }]);
  for await (const { type, data } of stack.client.events({ after: 0 })) {
    if (type !== 'login_refused') continue;
    expect(data).toMatchObject({
      severity: 'critical',
      message: expect.stringContaining('muster holds release'),
    });
    break;
  }

  script = () => ({ text: 'Done.' });
  expect((await json('run', file)).status).toBe('completed');
  expect((await json('holds')).items).toEqual([]);
});

it.each([
  ['llm', agents.ada],
  ['acp', { profile: 'claude-code' }],
])('pauses an %s agent that goes silent, which a stop has held back until then', async (id, agent) => {
  script = () => new Promise(() => undefined);
  await stack.client.applyManifest({
    projectId: 'default',
    agents: { [id]: { ...agent, silenceTimeout: '2s' } },
  });
  expect(await json('agents', 'stop', id)).toMatchObject({ stopped: true });
  const run = await stack.client.createRun({ projectId: 'default', agent: id, prompt: '[{"hang": true}]' });
  expect(run.waitingFor).toContain('stopped');
  await json('agents', 'start', id, '--project', 'default');
  await eventually(async () =>
    expect(await stack.client.getRun({ projectId: 'default', runId: run.id })).toMatchObject({
      status: 'paused',
      failure: { reason: 'silent' },
    }),
  );
});

it('holds a sub-agent through an outage, while its parent waits for it', async () => {
  let refusals = 0;
  script = ({ prompt, toolResults }) => {
    if (prompt.includes('Name a fruit.'))
      return refusals++ === 0
        ? { status: 529, message: 'Overloaded.', headers: { 'retry-after': '1' } }
        : { text: 'Quince.' };
    const input = { agents: [{ agent_name: 'ada', task: 'Name a fruit.' }] };
    return toolResults[0] ? { text: toolResults[0].text } : { toolCalls: [{ name: 'spawn_agents', input }] };
  };
  const { tasks } = await json(
    'run',
    planFile({ tasks: [{ id: 'ask', prompt: 'Ask.', agent: 'ada', retries: 0 }] }),
  );
  expect(tasks).toMatchObject([
    { status: 'completed', result: { summary: expect.stringContaining('Quince.') } },
  ]);
});

(canIsolateNetwork() ? it : it.skip)(
  'resumes the real Claude Code adapter in its conversation after a rate limit',
  async () => {
    const agent = await addRealAgent(sandbox, server, stack.connection);
    script = ({ prompt, tools, toolResults }) => {
      if (tools.length === 0) return { text: 'A title.' };
      if (toolResults.length === 0) return { toolCalls: [{ name: 'Glob', input: { pattern: '*' } }] };
      return prompt.includes('You were cut off')
        ? { text: `I remember: ${prompt.includes('Look around.')}.` }
        : { status: 429, message: 'Slow down.' };
    };
    const file = planFile({
      tasks: [{ id: 'look', prompt: 'Look around.', agent: 'claude-code', retries: 0 }],
    });
    const { tasks } = await json('run', file).finally(() => agent.close());
    expect(tasks).toMatchObject([
      { status: 'completed', attempts: 1, result: { summary: 'I remember: true.' } },
    ]);
  },
);
