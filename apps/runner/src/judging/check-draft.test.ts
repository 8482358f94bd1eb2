import { checkDraft } from './check-draft';

const task = (id: string, more = {}) => ({
  id,
  title: id,
  prompt: 'Do it',
  verify: [],
  acceptance: ['Done'],
  ...more,
});
const faultsOf = (...tasks: object[]) => checkDraft({ name: 'Plan', tasks });

test('passes a sound graph', () => {
  expect(faultsOf(task('a', { agent: 'auto' }), task('b', { dependsOn: ['a'] }))).toEqual([]);
});

test.each([
  ['a cycle', [task('a', { dependsOn: ['b'] }), task('b', { dependsOn: ['a'] })], /a → b|b → a/],
  ['an unknown id', [task('a', { dependsOn: ['gone'] })], /dependsOn.*"gone"/],
  ['a discussion of one', [task('a', { discuss: ['api', 'auto'] })], /discuss: Name two/],
  ['a repeated id', [task('a'), task('a')], /tasks\[1\]\.id/],
  ['a command that hides a part', [task('a', { verify: ['true\rfalse'] })], /verify: .*invisible/],
])('names %s', (_, tasks, fault) => {
  expect(faultsOf(...tasks)).toEqual([expect.stringMatching(fault)]);
});
