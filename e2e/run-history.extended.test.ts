import { allItems, isRunFinished, type Run } from '@muster/contracts';
import {
  eventually,
  type ModelScript,
  type ModelServer,
  MUSTER_BIN,
  Sandbox,
  SCRIPTED_USAGE,
  startModelServer,
  startStack,
  type TestStack,
  WIRE_FORMATS,
} from '@muster/testing';
import { execa } from 'execa';

const NOTES = `The walrus sleeps.\n${'More notes.\n'.repeat(100)}The end.`;

let sandbox: Sandbox;
let server: ModelServer;
let stack: TestStack;

const script: ModelScript = ({ system, prompt, toolResults }) => {
  const calls = (...toolCalls) => ({ toolCalls });
  const read = (path: string) => ({ name: 'read_file', input: { path } });
  if (system.includes('ROLE boss')) {
    const agents = ['reader', 'unpriced'].map((agent_name) => ({ agent_name, task: 'Read the notes' }));
    return toolResults.length > 0
      ? { text: 'Both reported.' }
      : calls({ name: 'spawn_agents', input: { agents } });
  }
  if (system.includes('ROLE reader')) {
    if (toolResults.length === 0)
      return { text: 'Looking.', ...calls(read('notes.txt'), read('missing.txt')) };
    return toolResults.length === 2
      ? calls({ name: 'list_files', input: {} })
      : { text: 'A quiet pinniped.' };
  }
  if (system.includes('ROLE plodder')) {
    return prompt.includes('Finish now')
      ? { text: 'Finished.' }
      : calls(read(`page-${toolResults.length}.txt`));
  }
  const last = prompt.match(/say-\w+/g)?.at(-1);
  if (last === 'say-refuse') return { status: 400, message: 'The model will not.' };
  if (last === 'say-hang') return new Promise(() => undefined);
  if (last === 'say-read' && toolResults.length === 0) return calls(read('notes.txt'));
  return { text: `Heard ${prompt.match(/say-\w+/g)?.join(' ')}.` };
};

beforeAll(async () => {
  sandbox = new Sandbox();
  sandbox.write('notes.txt', NOTES);
  server = await startModelServer(script);
  stack = await startStack(sandbox, [], server.env);
});
afterAll(async () => {
  await stack.stop();
  await server.close();
  sandbox.remove();
});

const musterJson = async (...args: string[]) =>
  JSON.parse((await sandbox.muster([...args, '--json'])).stdout);
const short = ({ id }: Run) => id.slice(0, 8);

describe.each(WIRE_FORMATS)('in the %s format', (provider) => {
  const projectId = provider;
  const at = ({ id }: Run) => ({ projectId, runId: id });
  // What an unknown OpenAI-compatible server charges is not known, whatever its model is called.
  const isPriced = provider === 'anthropic';
  let boss: Run;
  let reader: Run;
  let unpriced: Run;

  async function runToEnd(agent: string, prompt: string): Promise<Run> {
    const created = await stack.client.createRun({ projectId, agent, prompt });
    return eventually(async () => {
      const run = await stack.client.getRun(at(created));
      expect(isRunFinished(run.status)).toBe(true);
      return run;
    });
  }

  const chat = (args: string[], input?: string) =>
    execa(process.execPath, [MUSTER_BIN, 'chat', ...args, '--project', projectId], {
      cwd: sandbox.work,
      env: sandbox.env,
      extendEnv: false,
      reject: false,
      input,
    });

  beforeAll(async () => {
    const agent = (role: string, more = {}) => ({
      provider,
      model: 'claude-sonnet-4-5',
      systemPrompt: `ROLE ${role}`,
      ...more,
    });
    await stack.client.createProject({ id: projectId, name: projectId });
    await stack.client.applyManifest({
      projectId,
      agents: {
        boss: agent('boss'),
        reader: agent('reader'),
        unpriced: agent('reader', { model: 'home-made' }),
        plodder: agent('plodder', { maxSteps: 2 }),
        talker: agent('talker'),
        faraway: agent('talker', { demands: { tags: ['gpu'] } }),
      },
    });
    boss = await runToEnd('boss', 'Have the notes read');
    const { items } = await stack.client.listRuns({ projectId, parentRunId: boss.id });
    [reader, unpriced] = ['reader', 'unpriced'].map((id) => items.find(({ agentId }) => agentId === id)!) as [
      Run,
      Run,
    ];
  });

  test('runs are listed by filter and cursor, while more are added', async () => {
    const ids = async (filter: object) =>
      (await stack.client.listRuns({ projectId, ...filter })).items.map(({ id }) => id);
    expect(await ids({ agentId: 'reader', status: 'completed' })).toEqual([reader.id]);
    expect(await ids({ agentId: 'reader', status: 'failed' })).toEqual([]);
    const before = await ids({});
    const first = await stack.client.listRuns({ projectId, limit: 2 });
    await runToEnd('talker', 'say-hello');
    expect([...first.items.map(({ id }) => id), ...(await ids({ cursor: first.nextCursor }))]).toEqual(
      before,
    );
    expect(await stack.client.getRun(at(reader))).toMatchObject({
      status: 'completed',
      parentRunId: boss.id,
      stepCount: 3,
      durationMs: expect.any(Number),
      result: { summary: 'A quiet pinniped.' },
    });
    const listed = await musterJson('runs', '--parent', short(boss), '--agent', 'unpriced');
    expect(listed.items).toMatchObject([{ id: unpriced.id }]);
  });

  test('messages are previews with the tokens and cost of each step, and whole one at a time', async () => {
    const messages = await allItems((cursor) =>
      stack.client.listMessages({ ...at(reader), cursor, limit: 2 }),
    );
    expect(messages.map(({ position }) => position)).toEqual(messages.map((_message, index) => index + 1));
    const { items: steps } = await stack.client.listMessages({ ...at(reader), role: 'assistant' });
    expect(steps).toMatchObject(
      [2, 1, 0].map((toolCallCount, index) => ({ step: index + 1, toolCallCount, usage: SCRIPTED_USAGE })),
    );
    // 100 tokens in and 20 out, at $3 and $15 a million.
    for (const { usage } of steps)
      expect(usage?.costUsd).toEqual(isPriced ? expect.closeTo(0.0006, 8) : undefined);

    const result = messages.find(({ preview }) => preview.includes('walrus'))!;
    expect(JSON.stringify(result)).not.toContain('The end.');
    expect(JSON.stringify(await stack.client.getMessage({ ...at(reader), messageId: result.id }))).toContain(
      'The end.',
    );
    await expect(stack.client.getMessage({ ...at(boss), messageId: result.id })).rejects.toMatchObject({
      code: 'not_found',
    });
  });

  test('tool calls are previews by name and status, and whole one at a time', async () => {
    const calls = await allItems((cursor) => stack.client.listToolCalls({ ...at(reader), cursor, limit: 1 }));
    expect(calls.map(({ step, toolName, status }) => `${step} ${toolName} ${status}`)).toEqual([
      '1 read_file completed',
      '1 read_file failed',
      '2 list_files completed',
    ]);
    expect(
      (await stack.client.listToolCalls({ ...at(reader), toolName: 'read_file', status: 'completed' })).items,
    ).toEqual([calls[0]]);
    expect(calls[0]!.outputPreview).not.toContain('The end.');
    expect(await stack.client.getToolCall({ ...at(reader), callId: calls[0]!.id })).toMatchObject({
      input: { path: 'notes.txt' },
      output: expect.stringContaining('The end.'),
      durationMs: expect.any(Number),
    });
    await expect(stack.client.listToolCalls({ ...at(reader), projectId: 'other' })).rejects.toMatchObject({
      code: 'not_found',
    });
  });

  test('search finds what was said, asked of a tool and answered by it', async () => {
    const hits = async (q: string) =>
      (await stack.client.searchTranscripts({ q, projectId })).items
        .filter(({ runId }) => runId === reader.id)
        .map(({ type }) => type);
    expect(await hits('"quiet pinniped"')).toEqual(['message']);
    expect(await hits('read_file missing.txt')).toContain('tool_call');
    expect(await hits('WALRUS')).toEqual(['tool_result']);
    const { stdout } = await sandbox.muster(['search', 'both reported', '--project', projectId]);
    expect(stdout).toMatch(new RegExp(`${short(boss)} .* message +Both reported\\.$`));
    expect((await musterJson('search', 'reported both')).items).toEqual([]);
  });

  test('runs show prints the tree, and a cost that is not known as unknown', async () => {
    const { stdout } = await sandbox.muster(['runs', 'show', short(boss)]);
    const text = stdout.replace(/ +/g, ' ');
    const cost = (known: string) => (isPriced ? known : 'unknown');
    expect(text).toContain(`\n${short(boss)} boss completed 2 200 40 ${cost('$0.0012')}`);
    expect(text).toContain(`─ ${short(reader)} reader completed 3 300 60 ${cost('$0.0018')}`);
    expect(text).toContain(`─ ${short(unpriced)} unpriced completed 3 300 60 unknown`);
    expect(text).toContain(`\nTotal 8 800 160 unknown${isPriced ? ' at least $0.0030' : ''}\n`);
    expect(text).toContain(`\n1 100 20 ${cost('$0.0006')} → spawn_agents`);
    expect(await musterJson('runs', 'show', short(unpriced))).toMatchObject({
      run: { id: unpriced.id },
      total: { steps: 3, inputTokens: 300, costUsd: null },
      steps: [{ toolCalls: [{ status: 'completed' }, { status: 'failed' }] }, { step: 2 }, { costUsd: null }],
    });
  });

  test("logs points to a run's sub-agents, or shows them", async () => {
    const { stdout } = await sandbox.muster(['logs', short(boss)]);
    expect(stdout).toContain(`sub-agent reader, completed: muster logs ${short(reader)}`);
    const { items } = await musterJson('logs', short(boss), '--sub-agents');
    expect(new Set(items.map(({ runId }) => runId))).toEqual(new Set([boss.id, reader.id, unpriced.id]));
  });

  test('resume gives a paused run fresh steps, and counts on', async () => {
    const first = await runToEnd('plodder', 'Read every page');
    expect(first).toMatchObject({ status: 'paused', failure: { reason: 'step_limit' } });

    const again = await sandbox.muster(['resume', short(first), '--json']);
    const second: Run = JSON.parse(again.stdout);
    expect(again.exitCode).toBe(1);
    expect(second).toMatchObject({ status: 'paused', resumedFrom: first.id, stepCount: 2 * first.stepCount });

    const last = await sandbox.muster(['resume', short(second), 'Finish now']);
    expect(last.exitCode).toBe(0);
    expect(last.stdout).toMatch(
      new RegExp(`^Finished\\.\nThe run \\w+ completed\\.\n100 tokens .* ${second.stepCount + 1} steps`),
    );
    expect(server.requests.at(-1)!.prompt).toContain('Read every page');

    const { tree, total } = await musterJson('runs', 'show', short(first));
    expect(tree.map(({ own }) => own.steps)).toEqual([first.stepCount, first.stepCount, 1]);
    expect(total.steps).toBe(second.stepCount + 1);
  });

  test('chat takes a turn for each line of a pipe, outlives a failed turn, and can be come back to', async () => {
    const first = await chat(['talker'], '\uFEFFsay-read\r\n\nsay-refuse\nsay-two');
    expect(first.stdout).toMatch(/^→ read_file .*notes\.txt.*\n← .*walrus.*\nHeard say-read\.\n/);
    expect(first.stderr).toMatch(/failed: .*The model will not/);
    expect(first.stdout).toContain('Heard say-read say-refuse say-two.');
    expect(first.exitCode).toBe(1);

    const [, run] = /muster chat --resume (\w+)/.exec(first.stderr)!;
    const second = await chat(['--resume', run!], 'say-three\n/new\nsay-four\n');
    expect(second).toMatchObject({
      exitCode: 0,
      stdout: 'Heard say-read say-refuse say-two say-three.\nHeard say-four.',
    });
  });

  test.each(['SIGINT', 'SIGHUP'] as const)('%s cancels the turn of a chat', async (signal) => {
    const asked = server.requests.length;
    const chatting = chat(['talker'], 'say-hang\nsay-more\n');
    await eventually(() => expect(server.requests.length).toBeGreaterThan(asked));
    chatting.kill(signal);
    expect((await chatting).stderr).toContain('was cancelled.');
    expect((await stack.client.listRuns({ projectId, limit: 1 })).items).toMatchObject([
      { title: 'say-hang', status: 'cancelled' },
    ]);
  });

  test('chat says why a turn waits, and which agents there are', async () => {
    const chatting = chat(['faraway'], 'say-hello\n');
    for await (const line of chatting.iterable({ from: 'stderr' }))
      if (line.includes('gpu')) chatting.kill('SIGTERM');
    expect((await chatting).stderr).toContain('was cancelled.');
    expect(await chat(['talkr'], '')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('Did you mean "talker"?'),
    });
  });
});
