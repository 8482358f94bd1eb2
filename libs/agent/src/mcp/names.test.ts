import fc from 'fast-check';
import { isServerToolAllowed, mayNeedServer, nameTools } from './names';

const RESERVED = ['read_file', 'spawn_agents'];
const word = fc.oneof(
  fc.constantFrom(...RESERVED, 'a.b', 'a_b', 'a', 'mcp__a__a', '1', 'x'.repeat(70)),
  fc.string({ minLength: 1, maxLength: 80, unit: 'grapheme' }),
);

it('gives names that are unique, valid for every provider, and independent of order', () => {
  const tools = fc.uniqueArray(fc.record({ server: word, name: word }), {
    selector: (tool) => JSON.stringify(tool),
  });
  const property = fc.property(tools, (list) => {
    const names = nameTools(list, RESERVED).map(([name]) => name);
    for (const name of names) expect(name).toMatch(/^[a-zA-Z_][\w-]{0,63}$/);
    expect(new Set([...names, ...RESERVED]).size).toBe(names.length + RESERVED.length);
    expect(nameTools(list.toReversed(), RESERVED).map(([name]) => name)).toEqual(names.toReversed());
  });
  fc.assert(property, { seed: 1 });
});

it('never passes over a server that has an allowed tool', () => {
  const pattern = fc.constantFrom(
    ...'* read_file find f* mcp__* mcp__g* mcp__git mcp__git__* mcp__git__find mcp__github mcp__{git,x}__find mcp__my_db mcp__my_db__find'.split(
      ' ',
    ),
  );
  const filter = fc.record({
    tools: fc.option(fc.array(pattern, { maxLength: 2 })),
    disallowedTools: fc.array(pattern, { maxLength: 1 }),
  });
  const tool = fc.record({
    server: fc.constantFrom('git', 'github', 'my db'),
    name: fc.constantFrom('find', 'read_file'),
  });
  const property = fc.property(
    filter,
    tool,
    (each, one) => mayNeedServer(each, one.server, RESERVED) || !isServerToolAllowed(each, one, RESERVED),
  );
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

it.each([
  [{ tools: ['read_file', 'spawn_agents'] }],
  [{ tools: [] }],
  [{ tools: ['mcp__github', 'mcp__github__*', 'mcp__gi'] }],
  [{ disallowedTools: ['mcp__git__*'] }],
  [{ disallowedTools: ['mcp__*'] }],
])('knows that %j needs no server named git', (filter) => {
  expect(mayNeedServer(filter, 'git', RESERVED)).toBe(false);
});

it("lets a built-in tool's name ban a server's tool, but not allow it", () => {
  const tool = { server: 'disk', name: 'read_file' };
  expect(isServerToolAllowed({ tools: ['read_*'] }, tool, RESERVED)).toBe(false);
  expect(isServerToolAllowed({ disallowedTools: ['read_file'] }, tool, RESERVED)).toBe(false);
  expect(isServerToolAllowed({ tools: ['mcp__disk'] }, tool, RESERVED)).toBe(true);
});
