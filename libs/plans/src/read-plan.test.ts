import { LIMITS } from '@muster/contracts';
import fc from 'fast-check';
import { BEADS, CHECKLIST, MUSTER_YAML, SPEC_KIT, TASK_MASTER } from './fixtures/files';
import { faultsOf, read } from './fixtures/reading';
import { readPlan } from './read-plan';

describe.each([
  ['muster', MUSTER_YAML],
  ['muster', '{\n  "tasks": [{ "id": 1, "command": "make" }]\n}\n'],
  ['beads', BEADS],
  ['task-master', TASK_MASTER],
  ['spec-kit', SPEC_KIT],
  ['checklist', CHECKLIST],
])('a %s file', (format, text) => {
  it('is recognised by its content', () => {
    expect(read(text).format).toBe(format);
  });

  it('gives a plan or faults, and never throws, wherever it is damaged', () => {
    const damage = fc.constantFrom('', ...'\n\t\0"{}[]:,-#*&', '- [ ] ', 'null', '__proto__', '<<: ');
    const property = fc.property(fc.nat(text.length), fc.nat(20), damage, (start, length, insert) => {
      const bytes = Buffer.from(text.slice(0, start) + insert + text.slice(start + length));
      const result = readPlan(bytes, { fileName: 'tasks' });
      expect(result.ok ? result.plan.tasks : result.faults).not.toHaveLength(0);
    });
    fc.assert(property, { seed: 1, numRuns: 50 });
  });

  it.each([
    ['a byte-order mark', `\uFEFF${text}`],
    ['UTF-16', Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
    ['Windows line ends', text.replaceAll('\n', '\r\n')],
    ['old Mac line ends', text.replaceAll('\n', '\r')],
    ['blank lines around it', `\n\n${text}\n  \n`],
    ['a code fence around it', `\`\`\`text\n${text}\`\`\`\n`],
  ])('reads the same with %s', (_, variant) => {
    expect(read(variant).plan).toEqual(read(text).plan);
  });
});

describe("Muster's own format", () => {
  it.each([
    'tasks:\n- {id: 3.10, command: true}\n- {id: 007, command: 1}\n- {id: 1e3, command: x, dependsOn: 3.10}',
    '{"tasks": [{"id": 3.10, "command": true}, {"id": "007", "command": 1}, {"id": 1e3, "command": "x", "dependsOn": 3.10}]}',
  ])('keeps the text of ids and commands', (text) => {
    expect(read(text).plan.tasks).toEqual([
      { id: '3.10', command: 'true' },
      { id: '007', command: '1' },
      { id: '1e3', command: 'x', dependsOn: ['3.10'] },
    ]);
  });

  it('gives each field its own type, and skips empty ones', () => {
    const text =
      'tasks:\n- id: a\n  done: True\n  retries: "2"\n  timeout: 1m\n  dependsOn:\n  env: {PORT: 080, CI: true, NONE: }';
    expect(read(text).plan.tasks).toEqual([
      { id: 'a', done: true, retries: 2, timeout: 60, env: { PORT: '080', CI: 'true', NONE: '' } },
    ]);
  });

  it('merges one anchor into thousands of tasks', () => {
    const tasks = Array.from({ length: 3000 }, (_, n) => `- {retries: 3, <<: *base, id: ${n}}`);
    const { plan } = read(`x-base: &base {command: make, retries: 1}\ntasks:\n${tasks.join('\n')}`);
    expect(plan.tasks[2999]).toEqual({ id: '2999', command: 'make', retries: 3 });
  });

  it('gives every fault its line and column, in file order', () => {
    const text = 'tasks:\n  - id: a\n    command: x\n    dependsOn: [b]\n    timout: 1m\n';
    expect(faultsOf(text)).toMatchObject([
      { path: 'tasks[0].dependsOn[0]', line: 4, column: 17 },
      { path: 'tasks[0].timout', line: 5, column: 5, message: expect.stringContaining('"timeout"') },
    ]);
  });

  it('locates a field of the plan, also after a selection', () => {
    const text = 'tasks:\n- {id: a, command: x}\n- {id: b, command: y}';
    expect(read(text, { until: 'b' }).locate(['tasks', 0, 'command'])).toEqual({ line: 3, column: 11 });
  });

  it('is not taken for another format because of a misspelt field', () => {
    expect(faultsOf(MUSTER_YAML.replace('tasks', 'taks'))).toContainEqual(
      expect.objectContaining({ message: 'Unknown field "taks". Did you mean "tasks"?' }),
    );
    expect(faultsOf('{"tasks": [{"id": 1, "command": "x", "dependencies": []}]}')).toHaveLength(1);
  });

  it('is not taken for beads when it has one task a line', () => {
    const text = '{"name": "x", "tasks": [\n{"id": 1, "command": "x"},\n{"id": 2, "command": "x"}\n]}';
    expect(read(text).plan.tasks).toHaveLength(2);
  });

  it('reads the same after a document marker', () => {
    expect(read(`---\n${MUSTER_YAML}---\n`).plan).toEqual(read(MUSTER_YAML).plan);
  });
});

const bomb = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`).join(
  '\n',
);

it.each([
  ['an empty file', '', 'no tasks', undefined],
  ['a file of comments', '# tasks: none\n', 'no tasks', undefined],
  ['Markdown with no checkbox', '# Notes\n\nSee: this: and that\n', 'no tasks', undefined],
  ['an empty list', 'tasks: []', 'no tasks', 1],
  ['broken YAML', 'tasks:\n  - id: a\n    command: a: b\n', 'Broken YAML', 3],
  ['a tab', 'tasks:\n  - id: a\n\tcommand: x\n', 'not tabs', 3],
  [
    'a tab above many tasks',
    `tasks:\n\t- id: a\n${'    command: x\n  - id: b\n'.repeat(100)}`,
    'not tabs',
    2,
  ],
  [
    'a deep mapping',
    Array.from({ length: 60 }, (_, n) => `${' '.repeat(n)}tasks:`).join('\n'),
    'levels deep',
    34,
  ],
  ['a no-break space', 'tasks:\n  - id:\u00A0a\n    command: x\n', 'no-break space', 2],
  ['broken JSON', '{"tasks": [\n{"id" 1}]}', 'Broken JSON: colon expected', 2],
  ['a broken line of beads', `${BEADS}<<<<<<< HEAD\n`, 'Broken JSON', 3],
  ['a duplicate YAML key', 'tasks:\n- id: a\n  id: b', 'Duplicate key "id"', 3],
  ['a duplicate JSON key', '{"tasks": [],\n"tasks": []}', 'Duplicate key "tasks"', 2],
  ['several documents', 'tasks: []\n---\ntasks: []', 'several YAML documents', 2],
  ['a command whose "!" YAML would drop', 'tasks:\n- id: a\n  command: ! grep TODO x', 'in quotes', 3],
  ['an alias bomb', `a0: &a0 x\n${bomb}\ntasks: *a30`, 'alias bomb', expect.any(Number)],
  ['an alias inside its own anchor', 'tasks: &all [*all]', 'Unknown alias', 1],
  ['a YAML collection type', 'tasks: !!omap [a: 1]', 'required', 1],
  ['deep YAML', `tasks: ${'['.repeat(100_000)}`, 'levels deep', 1],
  ['deep JSON', `{"tasks": ${'['.repeat(100_000)}`, 'levels deep', 1],
  [
    'deep Markdown',
    Array.from({ length: 60 }, (_, n) => `${'  '.repeat(n)}- [ ] x`).join('\n'),
    'levels deep',
    33,
  ],
  ['endless stray brackets', `tasks: x\n${']'.repeat(1_000_000)}`, 'Broken YAML', 2],
  ['10,001 tasks', `tasks:\n${'- id: a\n'.repeat(10_001)}`, 'at most 10000 tasks', 1],
  ['a file over 10 MB', Buffer.alloc(LIMITS.planBytes + 1, '#'), 'at most 10 MB', undefined],
  [
    'Latin-1',
    Buffer.from('tasks:\n- id: café', 'latin1'),
    'line 2 has bytes that are not valid UTF-8',
    undefined,
  ],
  ['UTF-16 without a mark', Buffer.from(MUSTER_YAML, 'utf16le'), 'byte-order mark', undefined],
])('refuses %s', (_, file, message, line) => {
  const [fault] = faultsOf(file);
  expect([fault?.message, fault?.line]).toEqual([expect.stringContaining(message), line]);
});
