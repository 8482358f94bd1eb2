import { readBlueprint } from './blueprint';

const AGENT =
  '{"name": "scout", "description": "Looks", "capabilities": ["maps"], "demands": {"executor_profile": "coding"}}';
const FILES = {
  'agent.json': AGENT,
  'agent.system-prompt.md': 'Look.\nThen report.\n',
  'agent.mcp.json': '{"mcpServers": {"find": {"command": "find", "args": ["${AGENT_SESSION_ID}"]}}}',
  '../../capabilities/maps/capability.json': '{}',
  '../../capabilities/maps/capability.text.md': 'Use maps.',
  '../../capabilities/maps/capability.mcp.json':
    '{"mcpServers": {"atlas": {"type": "http", "url": "http://127.0.0.1:1"}}}',
};

function read(changes = {}, save = (text: string) => Buffer.from(text), folder = 'scout') {
  const files = { ...FILES, ...changes };
  return readBlueprint(folder, async (path) => (files[path] === undefined ? undefined : save(files[path])));
}

it('joins the files beside agent.json with those of its capabilities', async () => {
  expect(await read({ '.disabled': '' })).toEqual({
    ok: true,
    warnings: [],
    blueprint: {
      agent: {
        description: 'Looks',
        systemPrompt: 'Look.\nThen report.\n\n---\n\nUse maps.',
        demands: { executorProfile: 'coding' },
      },
      extras: {
        capabilities: ['maps'],
        status: 'inactive',
        mcpServers: {
          find: { type: 'stdio', command: 'find', args: ['${AGENT_SESSION_ID}'] },
          atlas: { type: 'http', url: 'http://127.0.0.1:1' },
        },
      },
    },
  });
});

it.each(['utf8', 'utf16le'] as const)(
  'reads %s with a byte-order mark and CRLF as a clean file',
  async (encoding) => {
    const saved = (text: string) => Buffer.from(`\uFEFF\r\n${text.replaceAll('\n', '\r\n')}\r\n`, encoding);
    expect(await read({}, saved)).toEqual(await read());
  },
);

it('warns of a misspelt field, and of a name that is not its folder', async () => {
  expect(await read({ 'agent.json': AGENT.replace('demands', 'demand') }, undefined, 'ranger')).toMatchObject(
    {
      warnings: [
        'It is installed as "ranger", after its folder.',
        'Ignored "demand". Did you mean "demands"?',
      ],
    },
  );
});

it.each([
  ['agent.json', '{\n"name": "scout",\n"description": 1}', 'agent.json', { path: 'description', line: 3 }],
  ['agent.json', '{"name": ', 'agent.json', { message: expect.stringContaining('Broken JSON') }],
  [
    'agent.json',
    AGENT.replace('executor_profile', 'executor_type'),
    'agent.json',
    { path: 'demands.executor_type' },
  ],
  ['agent.json', AGENT.replace('maps', '../x'), 'agent.json', { path: 'capabilities[0]' }],
  ['../../capabilities/maps/capability.json', undefined, 'agent.json', { path: 'capabilities' }],
  [
    'agent.mcp.json',
    '{"mcpServers": {"atlas": {"command": "a"}}}',
    '../../capabilities/maps/capability.mcp.json',
    { path: 'mcpServers.atlas' },
  ],
])('names the fault when %s is %s', async (file, text, path, fault) => {
  expect(await read({ [file]: text })).toMatchObject({ ok: false, path, faults: [fault] });
});
