import fc from 'fast-check';
import { SPEC_KIT } from '../../fixtures/files';
import { dependenciesOf, faultsOf, read, upstreamOf } from '../../fixtures/reading';

it('orders by phase, heading, [P] and shared file, with stories side by side', () => {
  expect(dependenciesOf(read(SPEC_KIT).plan)).toEqual({
    T001: '',
    T002: 'T001',
    T003: 'T001',
    T004: 'T002 T003',
    T005: 'T004',
    T006: 'T005',
    T007: 'T002 T003',
    T008: 'T006 T007',
  });
});

it('makes checkpoints of those that have work before them', () => {
  const story = { id: 'US1-checkpoint', title: 'The cart works', after: ['T006'], before: ['T008'] };
  expect(read(SPEC_KIT).plan.checkpoints).toEqual([
    {
      id: 'phase-1-checkpoint',
      title: 'The project builds',
      after: ['T002', 'T003'],
      before: ['T004', 'T007'],
    },
    story,
  ]);
  expect(read(SPEC_KIT.replace(/\[ \](?= T00[123])/g, '[x]')).plan.checkpoints).toEqual([story]);
});

it("gives a task its story's goal and priority", () => {
  const { tasks } = read(SPEC_KIT).plan;
  expect(tasks[4]).toMatchObject({ title: 'Add the model in src/cart.ts', priority: 10 });
  expect(tasks[4]?.prompt).toContain('Shoppers can fill a cart');
  expect(tasks[6]?.priority).toBe(0);
});

it.each([
  ['tasks.md', 'specs/007-shop/'],
  ['web/specs/001-a/tasks.md', 'web/specs/001-a/'],
  ['/home/me/shop/.specify/specs/001-a/tasks.md', '.specify/specs/001-a/'],
])('finds the spec and plan of %s in %s', (fileName, folder) => {
  expect(read(SPEC_KIT, { fileName }).plan.tasks[0]?.prompt).toContain(
    ` ${folder}spec.md and its plan is ${folder}plan.md`,
  );
});

it('selects what one story needs', () => {
  expect(read(SPEC_KIT, { until: 'us2' }).plan.tasks.map(({ id }) => id)).toEqual([
    'T001',
    'T002',
    'T003',
    'T007',
  ]);
  expect(faultsOf(SPEC_KIT, { until: 'US9' })[0]?.message).toContain('Its stories are US1, US2');
});

it('reads ids as models write them, and nothing else', () => {
  const text =
    '## Phase 1\n- [ ] **T001** a\n- [X] T-002: b\n- [ ] T002a [P] c\n  - [ ] a detail\n- [P] tasks\n- [ ] No id\n```\n- [ ] T009 x\n```';
  const { plan, warnings } = read(text);
  expect(plan.tasks.map(({ id, title }) => `${id} ${title}`)).toEqual(['T001 a', 'T-002 b', 'T002a c']);
  expect(plan.tasks[2]?.prompt).toContain('a detail');
  expect(warnings).toContain('Ignored checkboxes that have no task id: line 7.');
});

it('refuses a duplicate id', () => {
  expect(faultsOf('- [ ] T001 a\n- [ ] T001 b')).toMatchObject([
    { line: 2, message: expect.stringContaining('line 1') },
  ]);
});

describe('stated dependencies', () => {
  const tasks = '## Phase 1\n- [ ] T001 [P] a\n- [ ] T002 [P] b\n- [ ] T003 [P] c\n- [ ] T004 [P] d';
  const edgesOf = (text: string) =>
    read(text)
      .plan.tasks.flatMap(({ id, dependsOn = [] }) => dependsOn.map((key) => `${id[3]}<${key[3]}`))
      .join(' ');

  it.each([
    [' (depends on T001–T003 tests)', '4<1 4<2 4<3'],
    [' (depends on T001, T003)', '4<1 4<3'],
    [' (like T001)', ''],
    ['\n  - **Depends on**: T002 (not T001, which is separate)', '4<2'],
    ['\n  - Depends on: none (see T001)', ''],
  ])('reads "%s" on a task', (words, edges) => {
    expect(edgesOf(tasks + words)).toBe(edges);
  });

  it.each([
    ['T001 (schema) blocks T002, T003', '2<1 3<1'],
    ['Tests (T001-T002) before code (T003-T004)', '3<1 3<2 4<1 4<2'],
    ['T001 needs T004', '1<4'],
    ['T002 depends on T001 and blocks T003', '2<1 3<2'],
    ['T002 depends on T001, T004 depends on T003', '2<1 4<3'],
    ['T001 → T002 → T003', '2<1 3<2'],
    ['T001 blocks nothing', ''],
    ['T002 does not depend on T001', ''],
  ])('reads "%s" under Dependencies', (line, edges) => {
    expect(edgesOf(`${tasks}\n## Dependencies\n- ${line}`)).toBe(edges);
  });

  it.each([
    ['**User Story 2 (P2)**: Depends on US1 (builds on it)', true],
    ['**User Stories 2-5 (Phases 3-6)**: All depend on User Story 1 (P1) completion', true],
    ['**User Story 1**: Can start after Setup - BLOCKS all others', true],
    ['Stories must be done in priority order', true],
    ['**User Story 2 (P2)**: Can start after Setup (Phase 1) - May integrate with US1', false],
  ])('reads "%s" as an order of stories: %s', (line, waits) => {
    const { plan } = read(`${SPEC_KIT}\n## Dependencies & Execution Order\n\n### Stories\n\n- ${line}`);
    expect(upstreamOf(plan, 'T007').has('T006')).toBe(waits);
  });

  it('refuses a cycle that the file states', () => {
    expect(faultsOf(`${tasks}\n## Dependencies\n- T001 → T002 → T001`)[0]?.message).toContain(
      'T001 → T002 → T001',
    );
  });
});

it('never makes a cycle of its own, keeps stated links, and runs tasks that share a file in turn', () => {
  const entry = fc.record({
    lead: fc.constantFrom(
      '',
      '',
      '',
      '### Part\n',
      '## Phase 2: Core\n',
      '## User Story 1\n',
      '## User Story 2\n',
      '\n**Checkpoint**: Fine\n\n',
    ),
    done: fc.nat(3).map((n) => n === 0),
    marker: fc.constantFrom('', '[P] '),
    file: fc.nat(4),
  });
  const property = fc.property(
    fc.array(entry, { minLength: 8, maxLength: 8 }),
    fc.nat(7),
    fc.nat(7),
    (entries, waiter, target) => {
      fc.pre(waiter !== target);
      const lines = entries.map(
        ({ lead, done, marker, file }, n) =>
          `${lead}- [${done ? 'x' : ' '}] T${n} ${marker}Edit src/f${file}.ts`,
      );
      const { plan } = read(`${lines.join('\n')}\n## Dependencies\n- T${waiter} needs T${target}`);
      expect(plan.tasks[waiter]?.dependsOn).toContain(`T${target}`);
      const open = [...entries.keys()].filter((n) => !entries[n]!.done);
      for (const a of open) {
        for (const b of open.filter((n) => n > a && entries[n]!.file === entries[a]!.file)) {
          expect(upstreamOf(plan, `T${a}`).has(`T${b}`) || upstreamOf(plan, `T${b}`).has(`T${a}`)).toBe(true);
        }
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

it('keeps the order of open tasks across a ticked one', () => {
  expect(dependenciesOf(read('- [ ] T001 a\n- [x] T002 b\n- [ ] T003 c').plan).T003).toBe('T001 T002');
});
