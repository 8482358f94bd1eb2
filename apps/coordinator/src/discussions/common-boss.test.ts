import { commonBoss } from './common-boss';

const bosses = new Map(
  Object.entries({ chief: null, lead: 'chief', a: 'lead', b: 'lead', ops: 'chief', lone: null }),
);

test.each([
  [['a', 'b'], 'lead'],
  [['a', 'lead'], 'lead'],
  [['a', 'b', 'ops'], 'chief'],
  [['a', 'lone'], null],
  [['unknown', 'a'], null],
])('the boss of %j is %s', (agents, boss) => {
  expect(commonBoss(bosses, agents)).toBe(boss);
});
