import { type AgentDefinition, isRunFinished, type McpServers } from '@muster/contracts';
import {
  eventually,
  type Everything,
  type ModelAnswer,
  type ModelServer,
  type MusterProcess,
  Sandbox,
  scriptedServer,
  startEverything,
  startModelServer,
  startStack,
  type TestStack,
  WIRE_FORMATS,
} from '@muster/testing';
import { spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';

const SECRET = 'dummy-0123456789';
const TRANSPORTS = ['stdio', 'sse', 'http'] as const;

const sandbox = new Sandbox();
/** By the name of the model. It makes these calls, and then ends. */
const plannedCalls = new Map<string, ModelAnswer['toolCalls']>();
let model: ModelServer;
let stack: TestStack;
let runner: MusterProcess;
let everything: Everything[];

function joinRunner() {
  const env = { ...model.env, FOR_THE_SERVER: SECRET, NOT_FOR_THE_SERVER: 'private' };
  runner = sandbox.muster(['runner', '--slots', '2'], { env });
}

async function run(agent: AgentDefinition, mcpServers: McpServers, toolCalls: ModelAnswer['toolCalls']) {
  const projectId = `tools-${plannedCalls.size}`;
  plannedCalls.set(projectId, toolCalls);
  await stack.client.createProject({ id: projectId, name: projectId });
  await stack.client.applyManifest({ projectId, mcpServers, agents: { a: { ...agent, model: projectId } } });
  const { id: runId } = await stack.client.createRun({ projectId, agent: 'a', prompt: 'Go.' });
  const ended = await eventually(async () => {
    const now = await stack.client.getRun({ projectId, runId });
    expect(isRunFinished(now.status)).toBe(true);
    return now;
  });
  expect(ended).toMatchObject({ status: 'completed' });
  let transcript = '';
  for await (const entry of stack.client.transcript({ projectId, runId })) transcript += entry.text;
  const { tools, toolResults } = model.requests.findLast((request) => request.model === projectId)!;
  return { tools, results: toolResults.map(({ text }) => text), transcript };
}

beforeAll(async () => {
  model = await startModelServer(({ model, toolResults }) =>
    toolResults.length > 0 ? { text: 'Done.' } : { toolCalls: plannedCalls.get(model) },
  );
  everything = await Promise.all(TRANSPORTS.map((type) => startEverything(type)));
  stack = await startStack(sandbox, ['--no-runner']);
  symlinkSync(sandbox.write('../outside.txt', 'kept'), join(sandbox.work, 'link'));
  joinRunner();
});

afterAll(async () => {
  runner?.kill('SIGINT');
  await runner;
  await Promise.all([stack?.stop(), model.close(), ...everything.map((server) => server.stop())]);
  sandbox.remove();
});

describe.each(WIRE_FORMATS)('over the wire format of %s', (provider) => {
  it('uses the built-in tools, within the working folder', async () => {
    const path = `${provider}/a.txt`;
    const permissions = { canRunCommands: true, canDeleteFiles: true };
    const { results } = await run({ provider, permissions }, {}, [
      { name: 'write_file', input: { path, content: 'one' } },
      { name: 'edit_file', input: { path, old_text: 'one', new_text: 'two' } },
      { name: 'read_file', input: { path } },
      { name: 'delete_file', input: { path } },
      { name: 'write_file', input: { path: 'link', content: 'lost' } },
      { name: 'list_files', input: { glob: 'link' } },
      { name: 'search_files', input: { pattern: 'kept' } },
      { name: 'run_command', input: { command: 'cat link' } },
    ]);
    const expected = [
      'Created',
      'Edited',
      'two',
      'Deleted',
      'outside the working folder',
      'link',
      'No matches',
      'kept',
    ];
    expect(results).toEqual(expected.map((words) => expect.stringContaining(words)));
  });

  it('calls server-everything over all three transports', async () => {
    const mcpServers = Object.fromEntries(everything.map(({ definition }) => [definition.type, definition]));
    const calls = TRANSPORTS.map((type) => ({ name: `mcp__${type}__echo`, input: { message: type } }));
    const { tools, results } = await run({ provider, tools: ['echo'] }, mcpServers, calls);
    expect(tools).toEqual(calls.map(({ name }) => name).sort());
    expect(results).toEqual(TRANSPORTS.map((type) => `Echo: ${type}`));
  });

  it('goes on past servers that are dead or hang, and gives a server only its own variables', async () => {
    const mcpServers: McpServers = {
      dead: { type: 'stdio', command: 'no-such-program' },
      slow: { ...scriptedServer({ TOOLS: 'hang' }), timeout: 0.2 },
      well: scriptedServer({ TOOLS: 'whoami', KEY: '${FOR_THE_SERVER}' }),
    };
    const { results, transcript } = await run({ provider }, mcpServers, [
      { name: 'hang', input: {} },
      { name: 'whoami', input: {} },
    ]);
    expect(transcript).toContain('The program "no-such-program" was not found.');
    expect(results).toEqual([
      expect.stringContaining('timed out'),
      expect.stringContaining(`"KEY":"${SECRET}"`),
    ]);
    expect(results[1]).not.toMatch(/FOR_THE_SERVER|API_KEY/);
    expect(transcript).not.toContain(SECRET);
  });
});

it.each(['SIGINT', 'SIGKILL'] as const)(
  'leaves no server behind after %s, even a stubborn one in a wrapper',
  async (signal) => {
    const PID_FILE = join(sandbox.root, signal);
    const { command, args = [], env } = scriptedServer({ MODE: 'stubborn', PID_FILE });
    const wrapped = {
      type: 'stdio' as const,
      command: 'sh',
      args: ['-c', '"$@"; true', 'sh', command, ...args],
      env,
    };
    await run({ provider: 'anthropic' }, { wrapped }, [{ name: 'whoami', input: {} }]);
    const pid = readFileSync(PID_FILE, 'utf8').trim();
    // An orphan that nothing has reaped yet is a zombie.
    const isAlive = () => /^\s*[^\sZ]/.test(String(spawnSync('ps', ['-o', 'state=', '-p', pid]).stdout));
    expect(isAlive()).toBe(true);

    runner.kill(signal);
    await runner;
    await eventually(() => expect(isAlive()).toBe(false));
    if (signal === 'SIGINT') joinRunner();
  },
);
