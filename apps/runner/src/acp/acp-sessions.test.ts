import type { RunContext } from '@muster/client/runner';
import type { Agent, Assignment, NewMessage } from '@muster/contracts';
import { addScriptedAgent, eventually, Sandbox } from '@muster/testing';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { createAcpExecutor } from '.';
import { createProcessHost } from '../processes';
import { createTestRun } from '../testing/test-run';

let sandbox: Sandbox;
let stored: NewMessage[];
let historyIsUp: Promise<unknown>;

beforeEach(() => {
  sandbox = new Sandbox();
  addScriptedAgent(sandbox);
  stored = [];
  historyIsUp = Promise.resolve();
});
afterEach(() => sandbox.remove());

async function history(operation: string, input: { afterPosition: number; messages: NewMessage[] }) {
  await historyIsUp;
  if (operation === 'appendMessages') stored.push(...input.messages);
  const { afterPosition } = input;
  return {
    messages: stored.slice(afterPosition, afterPosition + 2),
    hasMore: afterPosition + 2 < stored.length,
  };
}

function start(steps: object[], session: Partial<Assignment['session']> = {}, agent?: Partial<Agent>) {
  const assignment: Partial<Assignment> = {
    work: { kind: 'prompt', prompt: JSON.stringify(steps) },
    session: {
      id: randomUUID(),
      runNumber: 1,
      isSubAgent: false,
      token: 'run-token',
      mcpServers: {},
      ...session,
    },
    agent: agent as Agent,
  };
  const run = createTestRun(sandbox.work, assignment, history as unknown as RunContext['ask']);
  const execute = createAcpExecutor({
    processes: createProcessHost({ env: { PATH: sandbox.bin } }),
    env: { ...sandbox.env, ANTHROPIC_API_KEY: 'sk-dummy-0123456789', TRACKER: 'tracker-secret' },
    home: sandbox.env.MUSTER_HOME!,
  });
  return { ...run, outcome: execute(run.context) };
}

const stateOf = async (run: ReturnType<typeof start>) => JSON.parse((await run.outcome).result!.summary);
const call = (toolCallId: string, title: string, status = 'completed') => ({
  update: { sessionUpdate: 'tool_call', toolCallId, title, status, rawInput: { n: 1 }, rawOutput: 'out' },
});

describe('MCP servers', () => {
  const mcpServers = {
    tracker: { type: 'stdio' as const, command: 'tracker', env: { KEY: '${TRACKER}' } },
    old: { type: 'sse' as const, url: 'http://127.0.0.1:1/sse' },
  };

  it("are the run's endpoint and the project's, as far as the agent can reach them", async () => {
    const run = start([{ sayState: true }], { mcpServers });
    expect((await stateOf(run)).mcpServers).toEqual([
      {
        type: 'http',
        name: 'muster',
        url: run.context.mcpUrl,
        headers: [{ name: 'Authorization', value: 'Bearer run-token' }],
      },
      { name: 'tracker', command: 'tracker', args: [], env: [{ name: 'KEY', value: '***' }] },
    ]);
    expect(run.textOf('note')).toContain('"old" is left out');
  });

  it("leave out the endpoint for a sub-agent, and a server that the agent's tools exclude", async () => {
    const run = start(
      [{ sayState: true }],
      { mcpServers, isSubAgent: true },
      { disallowedTools: ['mcp__tracker'] },
    );
    expect(await stateOf(run)).toMatchObject({
      mcpServers: [],
      meta: { claudeCode: { options: { maxTurns: 50 } } },
    });
  });

  it('have each tool checked against those of the agent', async () => {
    const ask = (name: string) => ({ ask: { toolCallId: name, title: `mcp__tracker__${name}` } });
    const run = start([ask('get_issue'), ask('close_issue')], {}, { tools: ['get_*'] });
    expect((await run.outcome).result?.summary).toBe('reject_once');
    expect(run.textOf('message')).toBe('allow_once reject_once ');
  });
});

it('says which limits a profile cannot apply', async () => {
  renameSync(join(sandbox.bin, 'claude-agent-acp'), join(sandbox.bin, 'opencode'));
  const run = start([{ say: 'Done.' }], {}, { profile: 'opencode', tools: [], maxSteps: 3 });
  await run.outcome;
  expect(run.textOf('note')).toContain('do not apply to it: tools, maxSteps');
});

it('waits only while spawn_agents is called', async () => {
  const run = start([
    call('a', 'grep spawn_agents'),
    call('b', 'mcp__muster__spawn_agents'),
    { say: 'Done.' },
  ]);
  await run.outcome;
  expect(run.waits).toEqual(['Its sub-agents.']);
});

it('stops a sub-agent when it is warned of its timeout, and names its conversation', async () => {
  const run = start([{ say: 'Busy.' }, { hang: true }], { isSubAgent: true });
  await eventually(() => expect(run.textOf('message')).toBe('Busy.'));
  run.warnOfTimeout();
  expect((await run.outcome).result).toMatchObject({ summary: 'Busy.', executorSessionId: 'only', steps: 1 });
});

it('records a conversation and goes on with it, without recording the replay', async () => {
  await start([{ say: 'Key: run-token' }, call('a', 'Read'), call('b', 'Bash', 'in_progress'), { exit: 1 }])
    .outcome;
  const run = start([{ say: 'Again.' }], { runNumber: 2, executorSessionId: 'only' });

  expect(await run.outcome).toMatchObject({ status: 'completed', result: { steps: 3 } });
  expect(run.textOf('message')).toBe('Again.');
  expect(stored.map(({ position }) => position)).toEqual([1, 2, 3, 4, 5, 6, 7]);
  expect(stored).toMatchObject([
    { step: 0, role: 'user' },
    { step: 1, role: 'assistant', content: [{ text: 'Key: ***' }, { toolName: 'Read', input: '{"n":1}' }] },
    { step: 1, role: 'tool', content: [{ callId: 'a', output: 'out', status: 'completed' }] },
    { step: 2, role: 'assistant', content: [{ toolName: 'Bash' }] },
    { step: 2, role: 'tool', content: [{ callId: 'b', status: 'unknown' }] },
    { step: 2, role: 'user' },
    { step: 3, role: 'assistant', content: [{ text: 'Again.' }] },
  ]);
});

it('lets the agent work through an outage of history, and stores its messages afterwards', async () => {
  const outage = new AbortController();
  historyIsUp = once(outage.signal, 'abort');
  const run = start([call('a', 'Read'), { write: ['done', 'yes'] }, { say: 'Done.' }]);
  await eventually(() => readFileSync(join(sandbox.work, 'done')));
  outage.abort();
  expect((await run.outcome).status).toBe('completed');
  expect(stored).toHaveLength(4);
});

it.each([
  ['basic', 'only', 'it has no way to'],
  [undefined, 'forgotten', 'Resource not found'],
])('fails clearly when it cannot resume: %s, %s', async (quirk, executorSessionId, cause) => {
  addScriptedAgent(sandbox, quirk);
  expect(await start([], { runNumber: 2, executorSessionId }).outcome).toMatchObject({
    failure: { message: expect.stringContaining(`cannot resume its conversation (${cause}`) },
  });
});
