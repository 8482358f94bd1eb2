import { compareMerges } from './compare-merges';

const planId = '11111111-1111-1111-1111-111111111111';
const task = (key: string, fields = {}) => ({
  id: key,
  key,
  planId,
  createdAt: '2030-01-02T00:00:00Z',
  isCompleted: false,
  landed: null,
  ...fields,
});
const commit = (id: string, message: string, committedAt = '2030-01-03T00:00:00Z') => ({
  id,
  parent: 'p',
  committedAt,
  message,
});
const trailers = (key: string, plan = planId) =>
  `Title\n\nMuster-Task: ${key}\nMuster-Plan: A (b) c (${plan})\n`;

test("a commit counts for the task that its last trailers name, and for no other plan's", () => {
  const commits = [
    commit('1', `${trailers('b')}\n${trailers('a')}`),
    commit('2', trailers('c', planId.replaceAll('1', '2'))),
  ];
  expect(compareMerges([task('a'), task('b'), task('c')], commits).found).toMatchObject([
    { taskId: 'a', commit: '1', onto: 'p' },
  ]);
});

test('a commit that is older than a task of the pool is not its work', () => {
  const commits = [commit('1', 'Muster-Task: a'), commit('2', 'Muster-Task: b', '2030-01-01T00:00:00Z')];
  const tasks = ['a', 'b'].map((key) => task(key, { planId: null }));
  expect(compareMerges(tasks, commits).found).toMatchObject([{ taskId: 'a' }]);
});

test('landed work is missing only if the branch has it neither as it was nor rebased', () => {
  const tasks = ['kept', 'rebased', 'lost'].map((key) => task(key, { isCompleted: true, landed: key }));
  const commits = [commit('kept', ''), commit('new', trailers('rebased'))];
  expect(compareMerges(tasks, commits)).toMatchObject({ found: [], missing: [{ key: 'lost' }] });
});
