import { type BoardColumn, predictAssignment, type TaskCard, withChanges } from './columns';

const card = (fields) =>
  ({ id: 'a', status: 'available', assignee: null, version: 1, ...fields }) as TaskCard;

test.each([
  ['available', 'api', 'in-progress'],
  ['in-progress', 'api', 'in-progress'],
  ['in-progress', null, 'in-progress'],
  ['available', null, 'available'],
  ['blocked', 'api', 'blocked'],
])('a task that is %s and is given to %s is %s', (status, assignee, expected) => {
  expect(predictAssignment(card({ status }), assignee)).toMatchObject({ assignee, status: expected });
});

test('a change moves its card and the counts, until the board has a copy as new', () => {
  const board = (version): BoardColumn[] => [
    { status: 'available', count: 500, tasks: [card({ version })] },
    { status: 'in-progress', count: 0, tasks: [] },
  ];
  const counts = (version, change) =>
    withChanges(board(version), new Map([['a', change]])).map(({ count, tasks }) => [count, tasks.length]);
  const moved = [
    [499, 0],
    [1, 1],
  ];
  expect(counts(9, predictAssignment(card({}), 'api'))).toEqual(moved);
  expect(counts(1, card({ status: 'in-progress', version: 2 }))).toEqual(moved);
  expect(counts(3, card({ status: 'in-progress', version: 2 }))).toEqual([
    [500, 1],
    [0, 0],
  ]);
});
