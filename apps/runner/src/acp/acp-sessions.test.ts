import type { RunContext } from '@muster/client/runner';
import type { Agent, Assignment, Mail, NewMessage, Verdict } from '@muster/contracts';
import { addScriptedAgent, eventually, Sandbox } from '@muster/testing';
import { once } from 'node:events';
import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { createAcpExecutor } from '.';
import { createProcessHost } from '../processes';
import { createTestRun, createTestSession } from '../testing/test-run';

let sandbox: Sandbox;
let stored: NewMessage[];
let historyIsUp: Promise<unknown>;
let mail: Mail[];
let verdict: Verdict;
let asked: { operation: string; input: object }[];
let spentUsd: number;

beforeEach(() => {
  sandbox = new Sandbox();
  addScriptedAgent(sandbox);
  [stored, mail, asked] = [[], [], []];
  verdict = { status: 'waiting', waitingFor: 'A person.' };
  historyIsUp = Promise.resolve();
  spentUsd = 0;
});
afterEach(() => sandbox.remove());

async function stack(
  operation: string,
  input: { after: number; afterPosition: number; messages: NewMessage[] },
) {
  if (operation === 'readMail') return { mail: mail.filter(({ number }) => number > input.after) };
  if (operation === 'requestPermission' || operation === 'stopAsking') {
    asked.push({ operation, input });
    return verdict;
  }
  if (operation === 'checkLogin') return { status: 'clear', isOnTrial: false };
  if (operation === 'reportRefusal') {
    asked.push({ operation, input });
    return { status: 'held', reason: 'The login is held.' };
  }
  if (operation === 'recordSpend') return void (spentUsd += input.costUsd ?? 0);
  if (operation === 'reserveSpend')
    return spentUsd < 1 ? { status: 'granted' } : { status: 'reached', reason: 'The budget.' };
  await historyIsUp;
  if (operation === 'appendMessages')
    stored.push(...input.messages.map((message) => ({ ...message, runId: 'run' })));
  const { afterPosition } = input;
  return {
    messages: stored.slice(afterPosition, afterPosition + 2),
    hasMore: afterPosition + 2 < stored.length,
  };
}

function start(
  steps: object[],
  session: Partial<Assignment['session']> = {},
  agent?: Partial<Agent>,
  fence = 1,
) {
  const assignment: Partial<Assignment> = {
    work: { kind: 'prompt', prompt: JSON.stringify(steps) },
    runId: 'run',
    fence,
    session: { ...createTestSession(), token: 'run-token', ...session },
    agent: agent as Agent,
  };
  const run = createTestRun(sandbox.work, assignment, stack as unknown as RunContext['ask']);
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

  it("keep the endpoint for a sub-agent, and leave out a server that the agent's tools exclude", async () => {
    const run = start(
      [{ sayState: true }],
      { mcpServers, isSubAgent: true },
      { disallowedTools: ['mcp__tracker'] },
    );
    expect(await stateOf(run)).toMatchObject({
      mcpServers: [{ name: 'muster' }],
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

describe('permissions and messages', () => {
  const make = { ask: { toolCallId: 't', kind: 'execute', title: 'make' } };
  const untilWaiting = (run: ReturnType<typeof start>) =>
    eventually(() => expect(run.waits).toEqual(['A person.']));

  it('asks the stack only about what the agent lacks, and waits for the answer', async () => {
    const run = start([{ ask: { toolCallId: 'w', kind: 'edit', locations: [{ path: 'new.txt' }] } }, make]);
    await untilWaiting(run);
    verdict = { status: 'allowed' };
    run.notify();

    expect((await run.outcome).status).toBe('completed');
    expect(run.textOf('message')).toBe('allow_once allow_once ');
    const [first] = asked;
    expect(first!.input).toMatchObject({ parameters: { command: 'make' }, keepsProcess: true });
    expect(asked).toEqual(asked.map(() => first));
  });

  it('tells the agent why it was denied', async () => {
    verdict = { status: 'denied', reason: 'Use npm.' };
    const run = start([{ askQuietly: make.ask }, { answer: { stopReason: 'cancelled' } }]);
    expect((await run.outcome).result?.summary).toMatch(/^Heard: .*"make" was not allowed. Use npm./);
  });

  it('goes on answering an agent that works on after a denial, and adds no turn to its last word', async () => {
    verdict = { status: 'denied', reason: 'Use npm.' };
    const run = start([make, { ask: { toolCallId: 'r', kind: 'read' } }]);
    await run.outcome;
    expect(run.textOf('message')).toBe('reject_once allow_once ');
  });

  it('interrupts a turn for a message, and withdraws what the agent was asking', async () => {
    const run = start([{ askQuietly: make.ask }, { answer: { stopReason: 'cancelled' } }]);
    await untilWaiting(run);
    mail.push({ number: 4, text: 'Skip it.' });
    run.notify();

    expect((await run.outcome).result?.summary).toMatch(/^Heard: Skip it\.\n/);
    await eventually(() => expect(asked.at(-1)?.operation).toBe('stopAsking'));
    expect(stored.filter(({ role }) => role === 'user')).toMatchObject([{}, { purpose: 'mail:4' }]);
  });

  it.each([
    [undefined, /^Heard: You were cut off[^]*has not run\.$/],
    ['basic', /^Started\.$/],
  ])('goes on after a shutdown with its own conversation, if it can: %s', async (quirk, summary) => {
    addScriptedAgent(sandbox, quirk);
    mail.push({ number: 1, text: 'Told once.' });
    const first = start([{ askQuietly: make.ask }]);
    await untilWaiting(first);
    first.abort('shutdown');
    await first.outcome;

    expect(asked.map(({ operation }) => operation)).not.toContain('stopAsking');
    const second = start([{ say: 'Started.' }], {}, undefined, 2);
    expect((await second.outcome).result?.summary).toMatch(summary);
    expect(second.textOf('prompt').includes('Told once.')).toBe(quirk === 'basic');
  });

  it('works in its home folder, with its briefing', async () => {
    const run = start(
      [{ sayState: true }],
      { briefing: 'You lead.' },
      { homeFolder: 'a/b', systemPrompt: 'Hi.' },
    );
    expect(await stateOf(run)).toMatchObject({
      cwd: join(sandbox.work, 'a/b'),
      meta: { systemPrompt: { append: 'Hi.\n\nYou lead.' } },
    });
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

it('is stopped at its first report over a budget, and does not start again under it', async () => {
  const report = (amount: number) => ({
    update: { sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount, currency: 'USD' } },
  });
  const run = start([
    report(0.5),
    report(1.5),
    { awaitCancel: true },
    { answer: { stopReason: 'cancelled' } },
  ]);
  expect(await run.outcome).toMatchObject({ status: 'suspended', result: { usage: { costUsd: 1.5 } } });
  expect(run.textOf('note')).toContain('The budget.');
  const again = start([{ say: 'Started.' }]);
  expect([await again.outcome, again.entries]).toEqual([{ status: 'suspended' }, []]);
});

it('is suspended at a usage limit until the time that it names, and goes on in the same conversation', async () => {
  const steps = [call('t', 'Read'), { say: "You've hit your usage limit. Try again in 2 hours." }];
  expect(await start(steps).outcome).toMatchObject({ status: 'suspended' });
  expect(asked).toMatchObject([{ input: { cause: 'usage_window', waitSeconds: 7200 } }]);
  expect(JSON.stringify(asked)).not.toContain('sk-dummy');
  expect(await start(steps, {}, undefined, 2).outcome).toMatchObject({
    status: 'completed',
    result: { summary: expect.stringContaining('Go on with your task'), executorSessionId: 'only' },
  });
});
