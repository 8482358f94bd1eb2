import type { Plan, Run, TranscriptEntry } from '@muster/contracts';
import {
  addRealAgent,
  addScriptedAgent,
  canIsolateNetwork,
  eventually,
  type ModelScript,
  type ModelServer,
  Sandbox,
  SCRIPTED_USAGE,
  startEverything,
  startModelServer,
  startStack,
  type TestStack,
} from '@muster/testing';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const API_KEY = 'sk-dummy-0123456789';
const GREETING = 'Hello from the agent\n';

const bash = (command: string) => ({ name: 'Bash', input: { command } });
const RULED_CALLS = [
  bash('touch by-user'),
  bash('mkdir by-project && cp by-user by-local'),
  bash('touch by-user-too denied'),
  { name: 'Read', input: { file_path: '../secret.txt' } },
  bash('mv by-user approved'),
];

const sandbox = new Sandbox();
let model: ModelServer;
let stack: TestStack;
let env: Record<string, string>;

const script: ModelScript = ({ prompt, tools, toolResults }) => {
  if (prompt.includes('Stop waiting.')) return { text: 'I have stopped.' };
  if (prompt.includes('Wait for news.') && tools.length > 0) return new Promise(() => undefined);
  if (prompt.includes('Use a broom.')) return { text: 'I will use a broom.' };
  if (prompt.includes('Use the shell') && toolResults.length > 0) return new Promise(() => undefined);
  if (prompt.includes('Try the rules.') && tools.length > 0) {
    // The call that the restart cuts off is made again.
    const calls = [...RULED_CALLS, ...(prompt.includes('You were cut off') ? RULED_CALLS.slice(-1) : [])];
    const next = calls[toolResults.length];
    return next ? { toolCalls: [next] } : { text: 'I have finished.' };
  }
  if (prompt.includes('What did you hear?')) return { text: `I heard ${toolResults[0]?.text}` };
  if (prompt.includes('Name a fruit.')) return { text: 'Quince.' };
  if (prompt.includes('Never finish.') && tools.length > 0)
    return { toolCalls: [{ name: 'Glob', input: { pattern: '*' } }] };
  if (prompt.includes('Ask a helper.') && toolResults.length === 0) {
    const input = { agents: [{ agent_name: 'helper', task: 'Name a fruit.' }] };
    return { toolCalls: [{ name: 'mcp__muster__spawn_agents', input }] };
  }
  if (prompt.includes('Try the server.') && toolResults.length === 0) {
    const echo = { name: 'mcp__demo__echo', input: { message: 'hi' } };
    return { toolCalls: [echo, { name: 'mcp__demo__get-sum', input: { a: 1, b: 2 } }] };
  }
  if (prompt.includes('Do the forbidden')) return { text: 'I will not.', stopReason: 'refusal' };
  if (prompt.includes('Talk on a bad line')) return { text: 'All is do', cut: true };
  if (toolResults.length > 0 || tools.length === 0) return { text: 'I have finished.' };
  if (prompt.includes('Use the shell'))
    return { toolCalls: [{ name: 'Bash', input: { command: 'touch ran' } }] };
  const write = { name: 'Write', input: { file_path: join(sandbox.work, 'hello.txt'), content: GREETING } };
  return { thinking: 'A file is wanted.', text: `My key is ${API_KEY}.`, toolCalls: [write] };
};

beforeAll(async () => {
  model = await startModelServer(script);
  env = {
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: API_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '0',
  };
  addScriptedAgent(sandbox);
  stack = await startStack(sandbox, ['--slots', '1'], env);
});

afterAll(async () => {
  await stack?.stop();
  await model.close();
  sandbox.remove();
});

const addressOf = ({ projectId, id }: Run) => ({ projectId, runId: id });

function openRequestIn(projectId: string) {
  return eventually(async () => {
    const { items } = await stack.client.listApprovals({ projectId });
    const { id: approvalId, operationDetails } = items[0]!;
    return { address: { projectId, approvalId }, parameters: operationDetails.parameters };
  });
}

function ended(run: Run) {
  return eventually(async () => {
    const now = await stack.client.getRun(addressOf(run));
    expect(now.finishedAt).not.toBeNull();
    return now;
  });
}

async function startRun(projectId: string, agent: object, prompt: string) {
  await stack.client.createProject({ id: projectId, name: projectId });
  await stack.client.applyManifest({ projectId, agents: { a: { profile: 'claude-code', ...agent } } });
  return stack.client.createRun({ projectId, agent: 'a', prompt });
}

async function run(plan: object) {
  const file = sandbox.write('plan.json', JSON.stringify({ name: 'agents', ...plan }));
  const { exitCode, stdout, stderr } = await sandbox.muster(['run', file, '--json'], { env });
  if (!stdout) throw new Error(stderr);
  const { projectId, tasks } = JSON.parse(stdout) as Plan;
  const runs = [];
  for (const task of tasks) {
    const { items } = await stack.client.listRuns({ projectId, taskId: task.id });
    const agentRun = items.find(({ kind, parentRunId }) => kind === 'prompt' && !parentRunId)!;
    const entries: TranscriptEntry[] = [];
    for await (const entry of stack.client.transcript({ projectId, runId: agentRun.id })) entries.push(entry);
    runs.push({ task, run: agentRun, failure: agentRun.failure, entries });
  }
  return { exitCode, stderr, runs };
}

const textOf = (entries: TranscriptEntry[], type: string) =>
  entries.flatMap((entry) => (entry.type === type ? entry.text : [])).join('');

it('gives a prompt that names no agent to the one that is logged in, and says which', async () => {
  addScriptedAgent(sandbox);
  const prompt = JSON.stringify([{ write: ['scripted.txt', 'yes'] }, { say: 'Written.' }]);
  const { exitCode, stderr, runs } = await run({
    tasks: [{ id: 'write', prompt, verify: 'test -s scripted.txt' }],
  });

  expect(runs[0]!.task).toMatchObject({ status: 'completed', result: { summary: 'Written.' } });
  expect(stderr).toContain('Claude Code');
  expect(exitCode).toBe(0);
});

// A real agent is never run where it could reach the network, or on macOS the user's keychain.
(canIsolateNetwork() ? describe : describe.skip)(
  'the real Claude Code adapter (needs a network namespace)',
  () => {
    let agent: { close(): void };
    beforeAll(async () => (agent = await addRealAgent(sandbox, model, stack.connection)));
    afterAll(() => agent.close());

    it('writes a file that passes verify, and leaves a transcript without its key', async () => {
      const task = { id: 'greet', prompt: 'Write hello.txt.', verify: 'grep -q Hello hello.txt', retries: 0 };
      const { exitCode, runs } = await run({ tasks: [task] });
      const { entries, task: done } = runs[0]!;

      expect(done).toMatchObject({ status: 'completed', result: { summary: 'I have finished.' } });
      expect(exitCode).toBe(0);
      expect(readFileSync(join(sandbox.work, 'hello.txt'), 'utf8')).toBe(GREETING);
      expect(model.requests.at(-1)).toMatchObject({ apiKey: API_KEY });
      expect(textOf(entries, 'prompt')).toContain('Write hello.txt.');
      expect(textOf(entries, 'thought')).toBe('A file is wanted.');
      expect(textOf(entries, 'message')).toBe('My key is ***.I have finished.');
      expect(JSON.parse(textOf(entries, 'tool_call'))).toMatchObject({ content: GREETING });
      expect(entries.find(({ type }) => type === 'tool_result')?.tool).toMatchObject({
        name: 'Write',
        status: 'completed',
      });
      expect(entries.find(({ type }) => type === 'usage')?.usage).toMatchObject({
        inputTokens: 2 * SCRIPTED_USAGE.inputTokens,
        outputTokens: 2 * SCRIPTED_USAGE.outputTokens,
        costUsd: expect.any(Number),
      });
    });

    it('fails a refusal and a cut stream, each with its own reason', async () => {
      const prompts = ['Do the forbidden.', 'Talk on a bad line.'];
      const { exitCode, runs } = await run({
        tasks: prompts.map((prompt, id) => ({ id: `t${id}`, prompt, retries: 0 })),
      });

      expect(runs.map(({ failure }) => failure?.reason)).toEqual(['refusal', 'stream_cut']);
      expect(exitCode).toBe(1);
    });

    it("follows an agent's definition, asks whatever mode the user prefers, and tells why it was denied", async () => {
      const settings = { permissions: { defaultMode: 'acceptEdits' } };
      sandbox.write(join(sandbox.env.HOME!, '.claude', 'settings.json'), JSON.stringify(settings));
      const careful = {
        model: 'claude-scripted',
        systemPrompt: 'You are careful.',
      };
      const started = await startRun('careful', careful, 'Use the shell.');
      const { address, parameters } = await openRequestIn('careful');
      await stack.client.deny({ ...address, reason: 'Use a broom.' });

      expect(parameters).toEqual({ command: 'touch ran' });
      expect(await ended(started)).toMatchObject({
        status: 'completed',
        result: { summary: 'I will use a broom.' },
      });
      expect(existsSync(join(sandbox.work, 'ran'))).toBe(false);
      expect(model.requests.findLast(({ tools }) => tools.length > 0)).toMatchObject({
        model: 'claude-scripted',
        system: expect.stringContaining('You are careful.'),
        toolResults: [{ isError: true }],
      });
    });

    it("holds to the user's rules in a worktree, asks about the rest, and goes on after a restart", async () => {
      const url = sandbox.folder('ruled');
      const git = (...args: string[]) => execFileSync('git', args, { cwd: url, env: sandbox.env });
      const rules = (path: string, permissions: object) =>
        sandbox.write(path, JSON.stringify({ permissions }));
      rules(join(sandbox.env.HOME!, '.claude/settings.json'), { allow: ['Bash(touch:*)'] });
      rules(join(url, '.claude/settings.json'), { allow: ['Bash(mkdir:*)'], deny: ['Read(./secret.txt)'] });
      sandbox.write(join(url, 'secret.txt'), 'hidden');
      git('init', '-q');
      git('add', '.');
      git('-c', 'user.name=A', '-c', 'user.email=a@example.com', 'commit', '-qm', 'Start');
      rules(join(url, '.claude/settings.local.json'), { allow: ['Bash(cp:*)'], deny: ['Bash(* denied)'] });

      const { id: projectId } = await stack.client.createProject({ id: 'ruled', name: 'Ruled' });
      const tasks = [{ id: 'try', agent: 'a', prompt: 'Try the rules.', retries: 0 }];
      const plan = { name: 'rules', repo: url, agents: { a: { homeFolder: 'api' } }, tasks };
      await stack.client.createPlan({ projectId, plan });
      const { address, parameters } = await openRequestIn('ruled');
      expect(parameters).toEqual({ command: 'mv by-user approved' });
      await stack.stop();
      stack = await startStack(sandbox, ['--slots', '1', '--port', new URL(stack.connection.url).port], env);
      await stack.client.approve(address);

      const { items: runs } = await stack.client.listRuns({ projectId });
      expect(await ended(runs.find(({ kind }) => kind === 'prompt')!)).toMatchObject({
        status: 'completed',
        result: { filesCreated: ['api/approved', 'api/by-local'] },
      });
      const { toolResults } = model.requests.findLast(({ tools }) => tools.length > 0)!;
      expect(toolResults.map(({ isError }) => isError)).toEqual([false, false, true, true, true, false]);
    });

    it('is interrupted by a message', async () => {
      const started = await startRun('news', {}, 'Wait for news.');
      await eventually(() => expect(model.requests.at(-1)!.prompt).toContain('Wait for news.'));
      await stack.client.sendMessage({ ...addressOf(started), body: 'Stop waiting.' });

      expect(await ended(started)).toMatchObject({
        status: 'completed',
        result: { summary: 'I have stopped.' },
      });
      expect(model.requests.at(-1)!.prompt).toMatch(/Wait for news\.[^]*Stop waiting\./);
    });

    it('spawns a sub-agent on a runner with one slot, and is resumed with its conversation', async () => {
      const repo = sandbox.folder('repo');
      execFileSync('git', ['init', '-q', repo], { env: sandbox.env });
      const { runs } = await run({
        repo,
        agents: { helper: { profile: 'claude-code' } },
        tasks: [{ id: 'lead', prompt: 'Ask a helper.', retries: 0 }],
      });
      const { projectId, id: runId, result } = runs[0]!.run;
      const { client } = stack;

      expect(result).toMatchObject({
        summary: 'I have finished.',
        steps: 2,
        executorSessionId: expect.any(String),
      });
      expect((await client.listRuns({ projectId, parentRunId: runId })).items).toMatchObject([
        { status: 'completed', result: { summary: 'Quince.' } },
      ]);
      const helperTools = model.requests.findLast(({ prompt }) => prompt.includes('Name a fruit.'))!.tools;
      expect(helperTools).not.toContain('mcp__muster__spawn_agents');
      expect((await client.listToolCalls({ projectId, runId })).items).toMatchObject([
        { toolName: 'mcp__muster__spawn_agents', status: 'completed' },
      ]);

      const next = {
        projectId,
        runId: (await client.resumeRun({ projectId, runId, prompt: 'What did you hear?' })).id,
      };
      await eventually(async () => expect((await client.getRun(next)).finishedAt).not.toBeNull());
      expect(await client.getRun(next)).toMatchObject({
        status: 'completed',
        result: { summary: expect.stringContaining('Quince.'), steps: 3 },
      });
      expect((await client.listMessages(next)).items).toMatchObject([
        { role: 'user', position: 5 },
        { role: 'assistant', step: 3, usage: { outputTokens: SCRIPTED_USAGE.outputTokens } },
      ]);
    });

    it('has only the tools of its definition, and is paused at its step limit', async () => {
      const { runs } = await run({
        agents: { brief: { tools: ['*_files'], disallowedTools: ['search_*'], maxSteps: 2 } },
        tasks: [{ id: 'loop', agent: 'brief', prompt: 'Never finish.', retries: 0 }],
      });

      expect(runs[0]!.run).toMatchObject({
        status: 'paused',
        failure: { reason: 'step_limit' },
        stepCount: 2,
      });
      expect(model.requests.at(-1)!.tools).toEqual(['Glob']);
    });

    it("uses a project's MCP server, as far as its tools allow", async () => {
      const settings = { permissions: { allow: ['mcp__demo'] } };
      sandbox.write(join(sandbox.env.HOME!, '.claude', 'settings.json'), JSON.stringify(settings));
      const { id: projectId } = await stack.client.createProject({ id: 'served', name: 'Served' });
      const { definition } = await startEverything('stdio');
      await stack.client.applyManifest({
        projectId,
        agents: { parrot: { profile: 'claude-code', tools: ['echo'] } },
        mcpServers: { demo: definition },
      });
      const { id: runId } = await stack.client.createRun({
        projectId,
        agent: 'parrot',
        prompt: 'Try the server.',
      });
      await eventually(async () =>
        expect((await stack.client.getRun({ projectId, runId })).finishedAt).not.toBeNull(),
      );

      const { items } = await stack.client.listToolCalls({ projectId, runId });
      expect(Object.fromEntries(items.map(({ toolName, status }) => [toolName, status]))).toEqual({
        mcp__demo__echo: 'completed',
        'mcp__demo__get-sum': 'failed',
      });
    });
  },
);
