import type { Plan, TranscriptEntry } from '@muster/contracts';
import {
  addRealAgent,
  addScriptedAgent,
  canIsolateNetwork,
  type ModelScript,
  type ModelServer,
  Sandbox,
  SCRIPTED_USAGE,
  startModelServer,
  startStack,
  type TestStack,
} from '@muster/testing';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const API_KEY = 'sk-dummy-0123456789';
const GREETING = 'Hello from the agent\n';

const sandbox = new Sandbox();
let model: ModelServer;
let stack: TestStack;
let env: Record<string, string>;

const script: ModelScript = ({ prompt, tools, toolResults }) => {
  if (prompt.includes('Do the forbidden')) return { text: 'I will not.', stopReason: 'refusal' };
  if (prompt.includes('Do too much')) return { status: 429, message: 'Your limit is used up.' };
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
  stack = await startStack(sandbox, [], env);
});

afterAll(async () => {
  await stack?.stop();
  await model.close();
  sandbox.remove();
});

async function run(plan: object) {
  const file = sandbox.write('plan.json', JSON.stringify({ name: 'agents', ...plan }));
  const { exitCode, stdout, stderr } = await sandbox.muster(['run', file, '--json'], { env });
  if (!stdout) throw new Error(stderr);
  const { projectId, tasks } = JSON.parse(stdout) as Plan;
  const runs = [];
  for (const task of tasks) {
    const { items } = await stack.client.listRuns({ projectId, taskId: task.id });
    const agentRun = items.find(({ kind }) => kind === 'prompt')!;
    const entries: TranscriptEntry[] = [];
    for await (const entry of stack.client.transcript({ projectId, runId: agentRun.id })) entries.push(entry);
    runs.push({ task, failure: agentRun.failure, entries });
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
    beforeAll(async () => (agent = await addRealAgent(sandbox, model)));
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

    it('fails a refusal, a usage limit and a cut stream, each with its own reason', async () => {
      const prompts = ['Do the forbidden.', 'Do too much.', 'Talk on a bad line.'];
      const { exitCode, runs } = await run({
        tasks: prompts.map((prompt, id) => ({ id: `t${id}`, prompt, retries: 0 })),
      });

      expect(runs.map(({ failure }) => failure?.reason)).toEqual(['refusal', 'usage_limit', 'stream_cut']);
      expect(exitCode).toBe(1);
    });

    it("follows an agent's definition, even where the user's own settings allow everything", async () => {
      const settings = { permissions: { defaultMode: 'acceptEdits', allow: ['Bash'] } };
      sandbox.write(join(sandbox.env.HOME!, '.claude', 'settings.json'), JSON.stringify(settings));
      const careful = {
        model: 'claude-scripted',
        systemPrompt: 'You are careful.',
        permissions: { canRunCommands: false },
      };
      const { runs } = await run({
        agents: { careful },
        tasks: [{ id: 'shell', agent: 'careful', prompt: 'Use the shell.', retries: 0 }],
      });

      expect(textOf(runs[0]!.entries, 'note')).toContain(
        'Denied, because canRunCommands is false: touch ran',
      );
      expect(existsSync(join(sandbox.work, 'ran'))).toBe(false);
      expect(model.requests.at(-1)).toMatchObject({
        model: 'claude-scripted',
        system: expect.stringContaining('You are careful.'),
        toolResults: [{ isError: true }],
      });
    });
  },
);
