import { LIMITS } from '@muster/contracts';
import { checkPlan } from './check-plan';

function messagesOf(input: unknown, knownAgents?: string[]) {
  const checked = checkPlan(input, { knownAgents });
  return checked.ok ? [] : checked.faults.map(({ message }) => message);
}
const task = (id: unknown, fields = {}) => ({ id, command: 'true', ...fields });
const many = <T>(length: number, make: (index: number) => T) =>
  Array.from({ length }, (_, index) => make(index));

it('lists faults of the fields and of the graph together', () => {
  const tasks = [
    task('build', { dependsOn: 'test', retrys: 1 }),
    task('test', { dependsOn: ['build', 'biuld'] }),
    task('build'),
    { id: 'notes', prompt: 'Write', agent: 'writter' },
  ];
  expect(messagesOf({ tasks, agents: { writer: {} } }, [])).toEqual([
    'Unknown field "retrys". Did you mean "retries"?',
    'Unknown agent "writter". Did you mean "writer"?',
    'Duplicate id "build": tasks[0] already has it.',
    'Unknown dependency "biuld": no task has this id. Did you mean "build"?',
    'Dependency cycle: build → test → build (each waits for the next). Remove one of these links.',
  ]);
});

it.each([
  ['both kinds of work', { tasks: [task('a', { prompt: 'x' })] }, 'both a command and a prompt'],
  ['no work', { tasks: [{ id: 'a' }] }, 'needs a command or a prompt'],
  ['an agent on a command', { tasks: [task('a', { agent: 'codex' })] }, 'needs no agent'],
  ['a reserved id', { tasks: [task('muster:end')] }, 'reserved'],
  ['a task that waits for itself', { tasks: [task('a', { dependsOn: 'a' })] }, 'a → a'],
  ['an unknown parent', { tasks: [task('a', { parent: 'b' })] }, 'Unknown parent "b"'],
  [
    'parents in a circle',
    { tasks: [task('a', { parent: 'b' }), task('b', { parent: 'a' })] },
    'Parent cycle: a → b → a',
  ],
  [
    'a child that waits for its parent',
    { tasks: [task('a'), task('b', { parent: 'a', dependsOn: 'a' })] },
    'A parent waits for its children',
  ],
  [
    'an unknown checkpoint member',
    { tasks: [task('a')], checkpoints: [{ id: 'c', after: 'b' }] },
    'Unknown task "b"',
  ],
  [
    'a cycle through a checkpoint',
    { tasks: [task('a')], checkpoints: [{ id: 'c', after: 'a', before: 'a' }] },
    'a → c → a',
  ],
  [
    'a checkpoint with the id of a task',
    { tasks: [task('a')], checkpoints: [{ id: 'a', after: 'a' }] },
    'Duplicate id',
  ],
  [
    'an unknown default agent',
    { tasks: [task('a')], defaults: { agent: 'nobody' } },
    'Unknown agent "nobody"',
  ],
  [
    'too many agents',
    { tasks: [task('a')], agents: Object.fromEntries(many(201, (n) => [`a${n}`, {}])) },
    'at most 200 agents',
  ],
  ['too many tasks', { tasks: many(LIMITS.planTasks + 1, (n) => task(n)) }, 'at most 10000 tasks'],
  ['no tasks', { tasks: [] }, 'no tasks'],
  ['something that is no mapping', null, 'no tasks'],
])('refuses %s', (_, plan, message) => {
  expect(messagesOf(plan, [])).toEqual([expect.stringContaining(message)]);
});

it('needs no work for a finished task or a parent', () => {
  expect(messagesOf({ tasks: [{ id: 'a', done: true }, { id: 'b' }, task('c', { parent: 'b' })] })).toEqual(
    [],
  );
});

it('checks agents only when it is told which exist', () => {
  const plan = { tasks: ['saved', 'codex'].map((agent) => ({ id: agent, prompt: 'x', agent })) };
  expect([messagesOf(plan), messagesOf(plan, ['saved']), messagesOf(plan, []).length]).toEqual([[], [], 1]);
});

it('finds a cycle of 10,000 tasks', () => {
  const tasks = many(10_000, (n) => task(n, { dependsOn: (n + 1) % 10_000 }));
  expect(messagesOf({ tasks })).toEqual([expect.stringMatching(/0 → 1 → 2 .* \(9900 more\) → 0/)]);
});

it('lists 10,000 unknown dependencies, with suggestions for the first', () => {
  const messages = messagesOf({ tasks: many(10_000, (n) => task(`task-${n}`, { dependsOn: `tsk-${n}` })) });
  expect(messages).toHaveLength(10_000);
  expect(messages[0]).toContain('Did you mean "task-0"?');
});

it('counts inherited links against the limit', () => {
  const first = many(500, (n) => task(`a${n}`));
  const children = many(500, (n) => task(`b${n}`, { parent: 'epic' }));
  const epic = { id: 'epic', dependsOn: first.map(({ id }) => id) };
  expect(messagesOf({ tasks: [...first, epic, ...children] })).toEqual([
    expect.stringContaining('200000 links'),
  ]);
});
