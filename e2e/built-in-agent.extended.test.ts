import { type AgentDefinition, isRunFinished, type Run, type TranscriptEntry } from '@muster/contracts';
import {
  eventually,
  type ModelAnswer,
  type ModelRequest,
  type ModelScript,
  type ModelServer,
  type MusterProcess,
  REPOSITORY_ROOT,
  Sandbox,
  SCRIPTED_USAGE,
  startModelServer,
  startStack,
  type TestStack,
  WIRE_FORMATS,
} from '@muster/testing';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const projectId = 'built-in';
const SECRET = 'dummy-secret-0123456789';

const sandbox = new Sandbox();
/** By the name of the model, which each test has to itself. */
const scripts = new Map<string, ModelScript>();
const runners: MusterProcess[] = [];
let server: ModelServer;
let stack: TestStack;

/** Starts a runner that shares no state with any other, as on a machine of its own. */
async function joinRunner(...args: string[]) {
  const { url, token } = stack.connection;
  const home = sandbox.folder(`runner-${runners.length}`);
  const env = {
    ...server.env,
    MUSTER_URL: url,
    MUSTER_TOKEN: token,
    MUSTER_HOME: home,
    DEPLOY_TOKEN: SECRET,
  };
  const child = sandbox.muster(['runner', '--slots', '4', ...args], { env });
  runners.push(child);
  let log = '';
  child.stdout.on('data', (chunk) => (log += chunk));
  await eventually(() => expect(log).toContain('Runner online'));
  return { child };
}

beforeAll(async () => {
  server = await startModelServer((request) => scripts.get(request.model)!(request));
  stack = await startStack(sandbox, ['--no-runner'], { MUSTER_LEASE_SECONDS: '4' });
  await stack.client.createProject({ id: projectId, name: 'Built in' });
  await joinRunner();
});

afterAll(async () => {
  for (const runner of runners) runner.kill('SIGINT');
  await Promise.all(runners);
  await stack?.stop();
  await server.close();
  sandbox.remove();
});

const call = (name: string, input: Record<string, unknown> | string) => ({ name, input });
const shell = (command: string): ModelAnswer => ({ toolCalls: [call('run_command', { command })] });
const never = () => new Promise<never>(() => undefined);
const isAskedToStop = ({ prompt }: ModelRequest) => prompt.includes('Your tools are now off');
const requestsTo = (model: string) => server.requests.filter((request) => request.model === model);
const lastResults = (requests: ModelRequest[]) => requests.at(-1)!.toolResults.map(({ text }) => text);
const fileText = (name: string) => readFileSync(join(sandbox.work, name), 'utf8');
const textOf = (entries: TranscriptEntry[], type: string) =>
  entries.flatMap((entry) => (entry.type === type ? entry.text : [])).join('');

/** Gives these answers in turn, by how many the conversation already holds, and then "Done." */
function inTurn(...answers: ModelAnswer[]): ModelScript {
  return ({ body }) => {
    const { messages } = body as { messages: { role: string }[] };
    return answers[messages.filter(({ role }) => role === 'assistant').length] ?? { text: 'Done.' };
  };
}

async function outcomeOf({ id: runId, projectId }: Run) {
  const run = await eventually(async () => {
    const now = await stack.client.getRun({ projectId, runId });
    expect(isRunFinished(now.status)).toBe(true);
    return now;
  });
  const entries: TranscriptEntry[] = [];
  for await (const entry of stack.client.transcript({ projectId, runId })) entries.push(entry);
  const { items: messages } = await stack.client.listMessages({ projectId, runId });
  const { items: calls } = await stack.client.listToolCalls({ projectId, runId });
  return { run, entries, messages, calls };
}

describe.each(WIRE_FORMATS)('over the wire format of %s', (provider) => {
  const isAnthropic = provider === 'anthropic';

  function define(script: ModelScript, settings: AgentDefinition = {}) {
    const id = `agent-${scripts.size}`;
    const agent = { provider, model: id, permissions: { canRunCommands: true }, ...settings };
    scripts.set(agent.model, script);
    return { id, agent };
  }

  async function start(script: ModelScript, settings?: AgentDefinition, project = projectId) {
    const { id, agent } = define(script, settings);
    await stack.client.applyManifest({ projectId: project, agents: { [id]: agent } });
    const run = await stack.client.createRun({ projectId: project, agent: id, prompt: 'Do the job.' });
    return { run, model: agent.model };
  }

  async function play(...args: Parameters<typeof start>) {
    const { run, model } = await start(...args);
    return { ...(await outcomeOf(run)), requests: requestsTo(model) };
  }

  describe('the loop', () => {
    it('uses the built-in tools, and records each step', async () => {
      const path = `${provider}/a.txt`;
      const { run, entries, messages, requests } = await play(
        inTurn(
          {
            thinking: 'A file.',
            text: 'Writing. ',
            toolCalls: [call('write_file', { path, content: 'one' })],
          },
          shell(`echo ' two' >> ${path}`),
          { toolCalls: [call('read_file', { path })] },
        ),
        { systemPrompt: 'You are terse.', maxOutputTokens: 777 },
      );

      expect(run).toMatchObject({
        status: 'completed',
        stepCount: 4,
        result: { summary: 'Done.', steps: 4 },
      });
      expect(run.result!.usage).toEqual({ inputTokens: 400, outputTokens: 80, totalTokens: 480 });
      expect(fileText(path)).toBe('one two\n');
      expect(lastResults(requests)[2]).toContain('one two');
      expect(requests[0]).toMatchObject({
        body: { stream: true, max_tokens: 777 },
        apiKey: server.env.OPENAI_API_KEY,
      });
      expect(requests[0]!.system).toMatch(/^You are terse\./);
      expect(requests[0]!.tools).toEqual(expect.arrayContaining(['edit_file', 'spawn_agents']));
      expect(textOf(entries, 'prompt')).toBe('Do the job.');
      expect(textOf(entries, 'thought')).toBe('A file.');
      expect(textOf(entries, 'message')).toBe('Writing. Done.');
      expect(entries.filter(({ tool }) => tool).map(({ type, tool }) => `${type} ${tool!.name}`)).toEqual(
        ['write_file', 'run_command', 'read_file'].flatMap((name) => [
          `tool_call ${name}`,
          `tool_result ${name}`,
        ]),
      );
      expect(messages.filter(({ role }) => role === 'assistant')).toMatchObject(
        [1, 2, 3, 4].map((step) => ({ step, usage: SCRIPTED_USAGE })),
      );
    });

    it('runs the calls of one answer at the same time, and returns their results in order', async () => {
      const meet = (me: string, other: string) =>
        call('run_command', {
          command: `touch ${provider}.${me}; until test -e ${provider}.${other}; do sleep 0.05; done; echo ${me}`,
        });
      const { requests } = await play(inTurn({ toolCalls: [meet('left', 'right'), meet('right', 'left')] }));
      expect(lastResults(requests)).toEqual([
        expect.stringContaining('left'),
        expect.stringContaining('right'),
      ]);
    });

    it('keeps the start of each request the same, for the prompt cache', async () => {
      const { requests } = await play(inTurn(shell('echo 1'), shell('echo 2')));
      const bodies = requests.map(({ body }) => JSON.stringify(body));
      const [, second, third] = bodies.map((body) =>
        JSON.parse(body, (key, value) => (key === 'cache_control' ? undefined : value)),
      );

      expect({ ...third, messages: third.messages.slice(0, -2) }).toEqual(second);
      expect(bodies.map((body) => body.split('cache_control').length - 1)).toEqual(
        isAnthropic ? [2, 3, 3] : [0, 0, 0],
      );
    });

    it('prices each step only where the price is known', async () => {
      const model = isAnthropic ? 'claude-sonnet-4-5' : 'gpt-4o';
      const { run, messages } = await play(inTurn(shell('true')), { model });
      const costs = [messages.at(-1)!.usage!.costUsd, run.result!.usage!.costUsd];
      expect(costs).toEqual(
        isAnthropic ? [expect.closeTo(0.0006, 8), expect.closeTo(0.0012, 8)] : [undefined, undefined],
      );
    });

    it('waits as Retry-After says, and tries again after a server error and a cut stream', async () => {
      const times: number[] = [];
      const replies: ReturnType<ModelScript>[] = [
        { ...shell(`touch ${provider}.cut`), cut: true },
        { status: 429, message: 'Slow down.', headers: { 'retry-after': '2' } },
        { status: 500, message: 'Oops.', headers: { 'retry-after-ms': '10' } },
      ];
      const { run, entries } = await play(() => replies[times.push(Date.now()) - 1] ?? { text: 'Done.' });

      expect(run).toMatchObject({ status: 'completed', stepCount: 1 });
      expect(times[2]! - times[1]!).toBeGreaterThanOrEqual(1990);
      expect(textOf(entries, 'note')).toMatch(/broke off.*Slow down.*Oops/);
      expect(existsSync(join(sandbox.work, `${provider}.cut`))).toBe(false);
    });

    it.each([
      ['not_logged_in', { status: 401, message: 'Bad key.' }, 1, /Check (ANTHROPIC|OPENAI)_API_KEY/],
      ['agent_error', { status: 404, message: 'No such model.' }, 1, /No such model/],
      ['empty_turn', {}, 1, /no answer/],
      ['refusal', { text: 'No.', stopReason: 'refusal' }, 1, /refused/],
      ['token_limit', { ...shell('true'), stopReason: 'max_tokens' }, 1, /maxOutputTokens/],
    ])('fails with %s', async (reason, reply, tries, message) => {
      const { run, requests, calls } = await play(() => reply as ModelAnswer);
      expect(run).toMatchObject({
        status: 'failed',
        failure: { reason, message: expect.stringMatching(message) },
      });
      expect(requests).toHaveLength(tries);
      expect(calls.filter(({ status }) => status !== 'failed')).toEqual([]);
    });

    it('hands malformed arguments, wrong arguments and tools that it lacks back to the model', async () => {
      const toolCalls = [
        call('read_file', '{"path": "a'),
        call('read_file', { file: 1 }),
        call('run_command', {}),
      ];
      const { run, requests, calls } = await play(inTurn({ toolCalls }), { tools: ['*_file'] });

      expect(run.status).toBe('completed');
      expect(requests[0]!.tools).toEqual(['read_file', 'write_file', 'edit_file', 'delete_file']);
      expect(lastResults(requests)).toEqual([
        expect.stringMatching(/not valid JSON.*\{"path": "a$/),
        expect.stringContaining('path'),
        expect.stringContaining('Unknown tool "run_command"'),
      ]);
      expect(calls.map(({ status }) => status)).toEqual(['failed', 'failed', 'failed']);
    });

    it('trims huge output to its start and its end', async () => {
      const { requests } = await play(inTurn(shell('echo FIRST; seq 500000; echo LAST')));
      expect(lastResults(requests)[0]).toMatch(/FIRST.*characters trimmed.*LAST/s);
      expect(lastResults(requests)[0]!.length).toBeLessThanOrEqual(30_000);
    });

    it('stores no secret, and copes with bytes that are not text', async () => {
      sandbox.write('secret.txt', `${SECRET}\0\n`);
      const outcome = await play(inTurn(shell('cat secret.txt'), { text: `It is ${SECRET}.` }));
      const { run, entries, messages, calls } = outcome;

      expect(run).toMatchObject({ status: 'completed', result: { summary: 'It is ***.' } });
      expect(calls[0]!.outputPreview).toContain('***\uFFFD');
      expect(JSON.stringify([entries, messages, calls])).not.toContain(SECRET);
    });

    it("calls an MCP server's tool", async () => {
      const { id } = await stack.client.createProject({ name: `MCP ${provider}` });
      const args = [join(REPOSITORY_ROOT, 'node_modules/.bin/mcp-server-everything'), 'stdio'];
      const mcpServers = { everything: { type: 'stdio' as const, command: 'node', args } };
      await stack.client.applyManifest({ projectId: id, mcpServers });
      const script = inTurn({ toolCalls: [call('echo', { message: 'hello' })] });
      const { requests } = await play(script, { tools: ['echo'] }, id);

      expect(requests[0]!.tools).toEqual(['echo']);
      expect(lastResults(requests)).toEqual(['Echo: hello']);
    });
  });

  describe('compaction', () => {
    const isCompacting = ({ system }: ModelRequest) => system.startsWith('You compact');
    const isCompacted = ({ prompt }: ModelRequest) => prompt.includes('THE STORY SO FAR');

    it('comes before the window is full, and a resumed run goes on from it', async () => {
      const { run, requests, messages } = await play(
        (request) => {
          if (isCompacting(request)) return { text: 'THE STORY SO FAR' };
          return isCompacted(request) ? { text: 'Done.' } : shell(`seq ${1000 + request.toolResults.length}`);
        },
        { contextWindow: 6000, tools: ['run_command'] },
      );
      expect(run.status).toBe('completed');
      expect(messages.filter(({ purpose }) => purpose === 'compaction')).toHaveLength(1);
      expect(run.result!.usage!.inputTokens).toBe(requests.length * SCRIPTED_USAGE.inputTokens);
      for (const { body } of requests) expect(JSON.stringify(body).length / 4).toBeLessThan(6000);

      await outcomeOf(await stack.client.resumeRun({ projectId, runId: run.id, prompt: 'One more thing.' }));
      expect(server.requests.at(-1)).toMatchObject({
        prompt: expect.stringMatching(/THE STORY SO FAR.*Do the job\.\nOne more thing\.$/s),
        toolResults: [],
      });
    });

    it("follows the provider's word that the window is full", async () => {
      const message = isAnthropic
        ? 'prompt is too long: 210000 tokens > 200000 maximum'
        : "This model's maximum context length is 8192 tokens.";
      const { run, requests } = await play((request) => {
        if (isCompacting(request)) return { text: 'THE STORY SO FAR' };
        if (request.toolResults.length > 0) return { status: 400, message };
        return isCompacted(request) ? { text: 'Done.' } : shell('echo $((6 * 7))');
      });
      expect(run).toMatchObject({ status: 'completed', stepCount: 2 });
      expect(requests.find(isCompacting)!.prompt).toContain('42');
    });
  });

  describe('safety', () => {
    const counting = ({ toolResults }: ModelRequest) => shell(`echo ${toolResults.length}`);

    it('asks for a summary at the step limit, and gives a resumed run as many steps again', async () => {
      const script: ModelScript = (request) =>
        request.prompt.endsWith('what to do next.') ? { text: 'Half done.' } : counting(request);
      const { run, requests } = await play(script, { maxSteps: 2 });

      expect(run).toMatchObject({
        status: 'paused',
        failure: { reason: 'step_limit' },
        result: { summary: 'Half done.', steps: 3 },
      });
      expect(requests.at(-1)!.body).toMatchObject({ tool_choice: isAnthropic ? { type: 'none' } : 'none' });
      const resumed = await outcomeOf(await stack.client.resumeRun({ projectId, runId: run.id }));
      expect(resumed.run).toMatchObject({ status: 'paused', stepCount: 6 });
      expect(resumed.calls).toHaveLength(2);
    });

    it('runs no tool after the soft stop', async () => {
      const script: ModelScript = (request) =>
        isAskedToStop(request) ? shell('touch too-late') : counting(request);
      const { run, calls } = await play(script, { maxSteps: 1 });

      expect(run).toMatchObject({ status: 'paused', failure: { reason: 'step_limit' }, stepCount: 2 });
      expect(calls.map(({ status }) => status)).toEqual(['completed', 'failed']);
      expect(existsSync(join(sandbox.work, 'too-late'))).toBe(false);
    });

    it('refuses the third identical call, and stops at the fourth', async () => {
      const { run, requests } = await play(() => shell(`echo again >> ${provider}.loop`));
      expect(run).toMatchObject({ status: 'paused', failure: { reason: 'doom_loop' }, stepCount: 4 });
      expect(lastResults(requests)[2]).toContain('identical call');
      expect(fileText(`${provider}.loop`)).toBe('again\nagain\n');
    });

    it('interrupts what is in flight at the timeout, and asks for a summary', async () => {
      const script: ModelScript = (request) =>
        isAskedToStop(request) ? { text: 'Out of time.' } : shell('sleep 600');
      const { run, calls } = await play(script, { defaultTimeout: 1, tools: ['run_command'] });
      expect(run).toMatchObject({
        status: 'paused',
        failure: { reason: 'timeout' },
        result: { summary: 'Out of time.' },
      });
      expect(calls.filter(({ status }) => status === 'running' || status === 'completed')).toEqual([]);
    });

    it('can be cancelled while a tool runs, and leaves no call open', async () => {
      const { run } = await start(inTurn(shell(`echo begun > ${provider}.begun; sleep 600`)));
      await eventually(() => fileText(`${provider}.begun`));
      await stack.client.cancelRun({ projectId, runId: run.id });
      expect(await outcomeOf(run)).toMatchObject({
        run: { status: 'cancelled' },
        calls: [{ status: 'unknown' }],
      });
    });

    it('can be cancelled while the model is silent', async () => {
      const { run, model } = await start(never);
      await eventually(() => expect(requestsTo(model)).toHaveLength(1));
      await stack.client.cancelRun({ projectId, runId: run.id });
      expect((await outcomeOf(run)).run.status).toBe('cancelled');
    });
  });

  it('finishes on another runner when its own is killed at step 7 of 10, and repeats nothing', async () => {
    const repo = sandbox.folder(`repo-${provider}`);
    const git = (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@localhost', ...args], {
        cwd: repo,
        env: sandbox.env,
        encoding: 'utf8',
      });
    git('init', '-q');
    git('commit', '-qm', 'Start', '--allow-empty');
    const ran = `${provider}.ran`;
    const steps = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((step) =>
      shell(`echo ${step} | tee -a steps ${join(sandbox.work, ran)}${step === 7 ? '; sleep 600' : ''}`),
    );
    const { id, agent } = define(inTurn(...steps));
    const tasks = [{ id: 'count', agent: id, prompt: 'Count.', tags: [provider], retries: 0 }];
    const file = sandbox.write('plan.json', JSON.stringify({ agents: { [id]: agent }, tasks }));

    const { child: doomed } = await joinRunner('--tags', provider);
    const following = sandbox.muster(['run', file, '--repo', repo, '--json']);
    await eventually(() => expect(fileText(ran)).toContain('7'));
    doomed.kill('SIGKILL');
    await joinRunner('--tags', provider);
    const plan = JSON.parse((await following).stdout);

    const requests = requestsTo(agent.model);
    expect(plan).toMatchObject({
      status: 'completed',
      tasks: [{ attempts: 1, result: { summary: 'Done.' } }],
    });
    expect(requests.map(({ toolResults }) => toolResults.length + 1)).toEqual([
      1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
    ]);
    expect(requests.at(-1)!.prompt.split('Count.')).toHaveLength(2);
    expect(lastResults(requests)[6]).toContain('outcome is unknown');
    expect(fileText(ran).replaceAll('\n', '')).toBe('123456789');
    // The files are those of the last recorded result: what step 7 wrote stayed on the lost machine.
    expect(git('show', `${plan.branch}:steps`).replaceAll('\n', '')).toBe('12345689');
  });
});

it.each([
  [{ executor: 'llm' }, 'agent_error', 'needs a provider'],
  [{ provider: 'anthropic' }, 'agent_error', 'needs a model'],
] as const)('fails at once for the agent %j', async (agent, reason, message) => {
  await stack.client.applyManifest({ projectId, agents: { lacking: agent } });
  const { run } = await outcomeOf(
    await stack.client.createRun({ projectId, agent: 'lacking', prompt: 'Go.' }),
  );
  expect(run.failure).toMatchObject({ reason, message: expect.stringContaining(message) });
});
