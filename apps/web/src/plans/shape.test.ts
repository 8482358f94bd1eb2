import fc from 'fast-check';
import { criticalPathOf } from './critical-path';
import { layOut, NODE } from './graph/layout';
import { withHeard } from './live-plan';
import { shapeOf, withoutShortcuts } from './shape';

const task = (key, dependsOn: string[] = [], more = {}) => ({ key, dependsOn, parent: null, ...more });

test('the graph has the links of subtasks, checkpoints and final checks, and none that others imply', () => {
  const tasks = [
    task('muster:final'),
    task('a'),
    task('gate', ['a'], { holdsBack: ['epic'] }),
    task('epic', ['child']),
    task('child', [], { parent: 'epic' }),
  ];
  expect([...withoutShortcuts(shapeOf(tasks))]).toEqual([
    ['a', []],
    ['gate', ['a']],
    ['child', ['gate']],
    ['epic', ['child']],
    ['muster:final', ['epic']],
  ]);
});

test('in a plan of any size, links lead down and no two tasks overlap', () => {
  const keyOf = (index) => ['constructor', '__proto__'][index] ?? `t${index}`;
  fc.assert(
    fc.property(fc.array(fc.array(fc.nat(), { maxLength: 2 }), { maxLength: 250, size: 'max' }), (picks) => {
      const tasks = picks.map((own, index) =>
        task(keyOf(index), index ? own.map((pick) => keyOf(pick % index)) : []),
      );
      const { centres, links } = layOut(shapeOf(tasks));
      const points = [...centres.values()];
      expect(points).toHaveLength(tasks.length);
      expect(links.filter(({ from, to }) => centres.get(from)!.y >= centres.get(to)!.y)).toEqual([]);
      const overlap = (a, b) =>
        a !== b && Math.abs(a.x - b.x) < NODE.width && Math.abs(a.y - b.y) < NODE.height;
      expect(points.filter((a) => points.some((b) => overlap(a, b)))).toEqual([]);
    }),
    { seed: 1, numRuns: 12 },
  );
});

test('the critical path follows real times, and passes through a task with no work', () => {
  const at = (second) => second && new Date(second * 1000).toISOString();
  const timed = (key, dependsOn, start, end) => ({
    ...task(key, dependsOn),
    status: end ? ('completed' as const) : ('in-progress' as const),
    startedAt: at(start),
    completedAt: at(end),
  });
  const tasks = [
    timed('a', [], 1, 2),
    timed('b', ['a'], 2, 3),
    timed('slow', [], 1, 9),
    timed('join', ['b', 'slow'], null, 9),
    timed('last', ['join'], 9, null),
  ];
  expect(criticalPathOf(tasks, shapeOf(tasks), 20_000)).toEqual(['slow', 'last']);
});

test('of a read and an event the newer wins, and an added task is counted', () => {
  const at = (id, version, status) => ({ id, version, status, kind: 'task' });
  const read = {
    version: 2,
    status: 'paused',
    steps: [],
    tasks: [at('a', 3, 'completed'), at('b', 1, 'blocked')],
  };
  const events = [at('a', 2, 'in-progress'), at('b', 2, 'completed'), at('c', 1, 'blocked')];
  const heard = {
    plan: { version: 1, status: 'running' },
    tasks: new Map(events.map((one) => [one.id, one])),
  };
  expect(withHeard(read as never, heard as never)).toMatchObject({
    status: 'paused',
    taskCount: 3,
    completedCount: 2,
  });
});
