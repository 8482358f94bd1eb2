import fc from 'fast-check';
import type { ManifestOptions } from './draft';
import { readManifest } from './read-manifest';

const attempt = (fileName: string, text: string, llm?: ManifestOptions['llm']) =>
  readManifest(Buffer.from(text), { fileName, llm });
function read(...args: Parameters<typeof attempt>) {
  const result = attempt(...args);
  if (!result.ok) throw new Error(JSON.stringify(result.faults));
  return { ...result.manifest, warnings: result.warnings.join('\n') };
}
const subAgent = (fields: string) => `---\nname: helper\n${fields}\n---\n\nBe brief.\n\n---\nVery.\n`;
const helper = (fields: string, llm?: ManifestOptions['llm']) => {
  const { agents, warnings } = read('a.md', subAgent(fields), llm);
  return { ...agents?.helper, warnings };
};
const mcpJson = (mcpServers: object) => read('.mcp.json', JSON.stringify({ mcpServers }));

const MANIFEST = `---
agents:
  writer: { provider: OpenAI, model: 4.10, maxSteps: 30, defaultTimeout: 10m }
mcpServers:
  files: { command: serve, args: [--port, 80], env: { KEY: '\${KEY}' } }
  docs: { url: 'https://example.com/mcp', timeout: 90s }
`;
const LOOSE_AGENT = subAgent(`description: Use when: tests fail.\\n<example>
Context: a red build
user: "Fix it"
</example>
tools:
  - Read
  - Bash
maxTurns: 7`);

describe('a manifest', () => {
  it('is read with its types, and with references as they are written', () => {
    expect(read('team.yaml', MANIFEST)).toEqual({
      agents: { writer: { provider: 'openai', model: '4.10', maxSteps: 30, defaultTimeout: 600 } },
      mcpServers: {
        files: { type: 'stdio', command: 'serve', args: ['--port', '80'], env: { KEY: '${KEY}' } },
        docs: { type: 'http', url: 'https://example.com/mcp', timeout: 90 },
      },
      warnings: '',
    });
  });

  it.each([
    [
      'a.yaml',
      'agents:\n  a:\n    models: x',
      { line: 3, message: expect.stringContaining('Did you mean "model"?') },
    ],
    ['a.json', '{"agents": {\n"a": {"maxSteps": 0}}}', { line: 2, path: 'agents.a.maxSteps' }],
    ['a.yaml', 'tasks: []', { message: expect.stringContaining('muster run') }],
    ['a.yaml', '', { message: expect.stringContaining('nothing to apply') }],
    [
      'a.yaml',
      'agents:\n  a:\n    role: Say "a: b"',
      { line: 3, message: expect.stringContaining('single quotes') },
    ],
    ['.mcp.json', '{"mcpServers": {\n"a": {"args": []}}}', { line: 2, path: 'mcpServers.a.command' }],
    ['a.md', subAgent('maxTurns: many'), { line: 3, path: 'agents.helper.maxSteps' }],
    ['a.md', '---\nname: a\nText', { message: expect.stringContaining('no closing') }],
  ])('has a located fault in %s: %j', (fileName, text, fault) => {
    expect(attempt(fileName, text)).toMatchObject({ ok: false, faults: [fault] });
  });
});

describe('a sub-agent of Claude Code', () => {
  it('is read although its front matter is no YAML', () => {
    expect(read('other.md', LOOSE_AGENT).agents).toEqual({
      helper: {
        description: 'Use when: tests fail.\n<example>\nContext: a red build\nuser: "Fix it"\n</example>',
        executor: 'acp',
        profile: 'claude-code',
        tools: ['read_file', 'run_command', 'delete_file'],
        permissions: { canOverwriteFiles: false, canRunCommands: true },
        maxSteps: 7,
        systemPrompt: 'Be brief.\n\n---\nVery.',
      },
    });
  });

  it.each([
    [
      'tools: Read, Agent(a, b), WebFetch, mcp__db__*',
      ['read_file', 'list_available_agents', 'spawn_agents', 'request_operation', 'mcp__db__*'],
    ],
    ['tools: [grep, "Glob"]', ['search_files', 'list_files']],
    ['tools: Read Edit', ['read_file', 'edit_file']],
    ['allowed-tools: Read', ['read_file']],
    ['tools: *', ['*']],
    ['tools: []', []],
    ['tools:', undefined],
  ])('has its tools translated: %s', (line, tools) => {
    expect(helper(line).tools).toEqual(tools);
  });

  it.each([
    ['tools: Write, bash', true],
    ['tools: Write, Bash(git log:*)', undefined],
    ['tools: *', undefined],
    ['tools: Write, Bash\ndisallowedTools: Bash', false],
  ])('runs commands unasked only if its tools name the whole shell: %j', (lines, canRunCommands) => {
    expect(helper(lines).permissions?.canRunCommands).toBe(canRunCommands);
  });

  it('changes nothing in plan mode', () => {
    expect(helper('permissionMode: plan').permissions).toEqual({
      canRunCommands: false,
      canDeleteFiles: false,
      canOverwriteFiles: false,
    });
  });

  it('has a warning for all that is dropped or guessed', () => {
    const { warnings } = helper('tools: WebFetch, Bash(git log:*)\ncolor: red\nhooks: {Stop: []}');
    for (const words of ['WebFetch', 'Bash(git log:*)', 'Ignored: color, hooks.', 'description'])
      expect(warnings).toContain(words);
    expect(read('a.md', '---\nname: Code Reviewer\n---').agents).toMatchObject({
      'code-reviewer': { name: 'Code Reviewer' },
    });
  });

  it('keeps its model for Claude Code, and gets a full id for the built-in agent', () => {
    expect(helper('model: Opus').model).toBe('opus');
    expect(helper('model: inherit').model).toBeUndefined();
    expect(helper('model: haiku', { provider: 'anthropic' })).toMatchObject({
      executor: 'llm',
      model: expect.stringMatching(/^claude-haiku-/),
      warnings: expect.stringContaining('Guessed'),
    });
    expect(helper('model: haiku', { provider: 'openai', model: 'gpt' })).toMatchObject({
      provider: 'openai',
      model: 'gpt',
    });
  });

  it('brings its own servers', () => {
    const { mcpServers } = read('a.md', subAgent('mcpServers:\n  - github\n  - db:\n      command: serve'));
    expect(mcpServers).toEqual({ db: { type: 'stdio', command: 'serve' } });
  });

  it('is told from other Markdown', () => {
    expect(attempt('README.md', '---\ntitle: Agents\n---\nText')).toMatchObject({ isOtherMarkdown: true });
  });
});

describe('an .mcp.json', () => {
  it('is read with the keys of other clients', () => {
    const { mcpServers, warnings } = mcpJson({
      'My DB': { command: 'db', envFile: '.env', autoApprove: [], disabled: false, timeout: 30_000 },
      events: { url: 'https://example.com/sse' },
      docs: { type: 'streamable-http', url: '${URL:-https://example.com}' },
      off: { command: 'x', disabled: true },
      socket: { type: 'ws', url: 'wss://example.com' },
    });
    expect(mcpServers).toEqual({
      'My DB': { type: 'stdio', command: 'db', timeout: 30 },
      events: { type: 'sse', url: 'https://example.com/sse' },
      docs: { type: 'http', url: '${URL:-https://example.com}' },
    });
    expect(warnings.split('\n')).toEqual(
      ['"envFile" of: My DB', 'events as sse', 'disabled servers: off', 'socket'].map((words) =>
        expect.stringContaining(words),
      ),
    );
  });

  it.each([
    [{ command: 'x', env: { API_KEY: 'hunter2345' } }, 'env.API_KEY'],
    [{ command: 'x', env: { DB: 'postgres://me:hunter2345@host/db' } }, 'env.DB'],
    [{ command: 'x', args: ['https://example.com/?api_key=hunter2345'] }, 'args[0]'],
    [{ command: 'x', args: ['--token', 'hunter2345'] }, 'args[1]'],
    [
      { type: 'http', url: 'https://example.com', headers: { Authorization: 'Bearer hunter2345' } },
      'headers.Authorization',
    ],
  ])('warns of the secret in %j without showing it', (server, place) => {
    const { warnings } = mcpJson({ a: server });
    expect(warnings).toContain(`look like secrets`);
    expect(warnings).toContain(`a ${place}`);
    expect(warnings).not.toContain('hunter');
  });

  it('takes no reference for a secret', () => {
    const server = {
      type: 'http',
      url: 'https://example.com/?key=${KEY}',
      headers: { Authorization: 'Bearer ${TOKEN}' },
    };
    expect(mcpJson({ a: server }).warnings).toBe('');
  });
});

const SAMPLES: [string, string][] = [
  ['a.yaml', MANIFEST],
  ['a.md', LOOSE_AGENT],
  ['.mcp.json', '{\n"mcpServers": {"a": {"command": "x", "args": ["y"]}}\n}'],
];

it.each(SAMPLES)('reads %s the same with a byte-order mark, CRLF and blank lines', (fileName, text) => {
  expect(read(fileName, `\uFEFF\n${text}\n\n`.replaceAll('\n', '\r\n'))).toEqual(read(fileName, text));
});

it.each(SAMPLES)('never throws on a damaged %s', (fileName, text) => {
  const place = fc.nat(text.length);
  const property = fc.property(
    place,
    fc.nat(20),
    fc.string({ unit: fc.constantFrom(...'{}[]:,"\n -*&a1') }),
    (at, cut, added) => {
      const result = attempt(fileName, text.slice(0, at) + added + text.slice(at + cut));
      return result.ok || result.faults.length > 0;
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});
