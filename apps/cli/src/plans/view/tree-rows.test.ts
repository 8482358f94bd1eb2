import { fitRows, treeRows } from './tree-rows';

const task = (key: string, dependsOn: string[] = [], more = {}) => ({
  key,
  dependsOn,
  parent: null,
  status: 'blocked',
  ...more,
});
const drawn = (rows) => rows.map(({ guide, task }) => guide + task.key);

test('a task hangs under its parent, or else under its last dependency', () => {
  const tasks = [
    task('a'),
    task('b', ['a']),
    task('c', ['a']),
    task('d', ['c', 'b']),
    task('epic'),
    task('child', ['d'], { parent: 'epic' }),
  ];
  expect(drawn(treeRows(tasks))).toEqual(['a', '├─ b', '│  └─ d', '└─ c', 'epic', '└─ child']);
});

test('a parent that depends on its own child is still drawn', () => {
  expect(drawn(treeRows([task('epic', ['child']), task('child', [], { parent: 'epic' })]))).toEqual([
    'epic',
    '└─ child',
  ]);
});

test('a long chain stays on the screen, and what does not fit gives way to what is running', () => {
  const chain = Array.from({ length: 10_000 }, (_, index) =>
    task(`t${index}`, index > 0 ? [`t${index - 1}`] : [], {
      status: index < 500 ? 'completed' : index === 500 ? 'in-progress' : 'blocked',
    }),
  );
  const rows = treeRows(chain);
  expect(rows.at(-1)!.guide.length).toBeLessThan(25);
  expect(drawn(fitRows(rows, 3))).toEqual(['t500', 't501', 't502']);
});
