import { dependenciesOf, faultsOf, read } from '../fixtures/reading';

function issue(id: string, fields = {}, links: Record<string, string> = {}) {
  const dependencies = Object.entries(links).map(([target, type]) => ({ depends_on_id: target, type }));
  return { id, title: `Do ${id}`, status: 'open', priority: 2, issue_type: 'task', dependencies, ...fields };
}
const file = (...records: object[]) => records.map((record) => JSON.stringify(record)).join('\n');

it('lets only blocking links block, and says what it ignored', () => {
  const { plan, warnings } = read(
    file(issue('a'), issue('b'), issue('c', {}, { a: 'blocks', b: 'related', gone: 'blocks' })),
  );
  expect(dependenciesOf(plan)).toEqual({ a: '', b: '', c: 'a' });
  expect(warnings).toEqual([
    'Ignored links that do not block: c → b (related).',
    'Ignored links to items that are not in the file: c → gone.',
  ]);
});

it('keeps the direction of priorities', () => {
  const { plan } = read(
    file(...[0, 1, '2', 4, undefined].map((priority, n) => issue(`i${n}`, { priority }))),
  );
  expect(plan.tasks.map(({ priority }) => priority)).toEqual([20, 10, 0, -20, 20]);
});

it('brings closed issues in as done, and leaves out what is not work', () => {
  const { plan } = read(
    file(
      issue('closed', { status: ' Closed' }),
      issue('deleted', { status: 'tombstone' }),
      issue('pinned', { status: 'pinned' }),
      { _type: 'memory', key: 'k', value: 'v' },
      issue('open', {}, { pinned: 'blocks', deleted: 'parent-child' }),
    ),
  );
  expect(plan.tasks.map(({ id, done }) => [id, done])).toEqual([
    ['closed', true],
    ['open', undefined],
  ]);
});

it.each([
  { status: 'deferred' },
  { status: 'blocked' },
  { defer_until: '2999-01-01T00:00:00Z' },
  { issue_type: 'gate' },
])('leaves out an issue with %j and all that waits for it', (fields) => {
  const { plan, warnings } = read(
    file(
      issue('held', fields),
      issue('b', {}, { held: 'blocks' }),
      issue('c', {}, { b: 'parent-child' }),
      issue('free'),
    ),
  );
  expect(plan.tasks.map(({ id }) => id)).toEqual(['free']);
  expect(warnings.at(-1)).toContain('on hold: b, c');
});

it('says why a file has no tasks left', () => {
  expect(faultsOf(file(issue('a', { status: 'deferred' })))[0]?.message).toMatch(/no tasks.*deferred/);
});

it('asks a parent only to check its parts, and tells each part about the parent', () => {
  const epic = issue('epic', { description: 'A cart', acceptance_criteria: 'Totals add up' });
  const [parent, child] = read(file(epic, issue('part', {}, { epic: 'parent-child' }))).plan.tasks;
  expect(parent?.prompt).toMatch(/Totals add up[^]*"Do part"\. Do not redo them/);
  expect(child).toMatchObject({ parent: 'epic', prompt: expect.stringContaining('A cart') });
});

it("reads waits-for as a wait for the target's children", () => {
  const { plan } = read(
    file(issue('epic'), issue('part', {}, { epic: 'parent-child' }), issue('end', {}, { epic: 'waits-for' })),
  );
  expect(dependenciesOf(plan).end).toBe('part');
});

it('names a cycle, with its line', () => {
  expect(
    faultsOf(file(issue('x'), issue('a', {}, { b: 'blocks' }), issue('b', {}, { a: 'blocks' }))),
  ).toMatchObject([{ message: expect.stringContaining('a → b → a'), line: 2 }]);
});

it('reads one line, and one JSON array', () => {
  expect(read(file(issue('a'))).plan).toEqual(read(JSON.stringify([issue('a')], null, 2)).plan);
});

it('sums up many warnings in one line', () => {
  const records = Array.from({ length: 200 }, (_, n) => issue(`i${n}`, { status: 'in_progress' }));
  expect(read(file(...records)).warnings).toEqual([expect.stringContaining('and 195 more')]);
});
