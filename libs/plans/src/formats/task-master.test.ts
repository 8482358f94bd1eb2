import { TASK_MASTER } from '../fixtures/files';
import { dependenciesOf, faultsOf, read } from '../fixtures/reading';

const task = (id: unknown, fields = {}) => ({ id, title: `Do ${id}`, status: 'pending', ...fields });
const legacy = (...tasks: object[]) => JSON.stringify({ tasks });

it('reads the master tag, or the one that is asked for', () => {
  expect(read(TASK_MASTER)).toMatchObject({
    plan: {
      tasks: [
        { id: '1', done: true },
        { id: '3', dependsOn: ['1'] },
        { id: '3.10', parent: '3' },
      ],
    },
    warnings: [expect.stringContaining('--tag for another: next')],
  });
  expect(read(TASK_MASTER, { tag: 'next' }).plan.tasks).toMatchObject([{ title: 'Search' }]);
  expect(faultsOf(TASK_MASTER, { tag: 'nxt' })[0]?.message).toContain('Did you mean "next"?');
});

it("reads a subtask's bare dependency as a sibling, or else as a task", () => {
  const subtasks = [
    task(1, { dependencies: [1] }),
    task(10, { dependencies: ['1'] }),
    task(3, { dependencies: ['X'] }),
  ];
  const text = legacy(task(1), task('2', { subtasks })).replace('"X"', '2.10');
  expect(dependenciesOf(read(text).plan)).toEqual({ 1: '', 2: '', '2.1': '1', '2.10': '2.1', '2.3': '2.10' });
});

it("gives a subtask its parent's priority", () => {
  const { plan } = read(
    legacy(
      task(1, { priority: 'High', subtasks: [task(1), task(2, { priority: 'low' })] }),
      task(2, { priority: 'critical' }),
    ),
  );
  expect(plan.tasks.map(({ priority }) => priority)).toEqual([10, 10, -10, 20]);
});

it('goes on past a cancelled task, but not past a deferred one', () => {
  const { plan } = read(
    legacy(
      task(1, { status: 'cancelled', subtasks: [task(1)] }),
      task(2, { status: 'deferred' }),
      task(3, { dependencies: [1] }),
      task(4, { dependencies: [2] }),
    ),
  );
  expect(dependenciesOf(plan)).toEqual({ 3: '' });
});

it('warns that pending subtasks of a finished task will run', () => {
  const { plan, warnings } = read(legacy(task(1, { status: 'completed', subtasks: [task(1)] })));
  expect(plan.tasks.map(({ done }) => done)).toEqual([true, undefined]);
  expect(warnings).toEqual([expect.stringContaining('parent is finished')]);
});

it('puts the description, details and test strategy in the prompt', () => {
  const { plan } = read(legacy(task(1, { description: 'Why', details: 'How', testStrategy: 'Proof' })));
  expect(plan.tasks[0]?.prompt).toMatch(/^Do 1\n\nWhy[^]*How[^]*Proof/);
});
