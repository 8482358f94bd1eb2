import { affectsSetup } from './setup-inputs';

test.each([
  ['tools/prepare.sh', 'sh ./tools/prepare.sh --fast', true],
  ['my list.txt', 'xargs fetch <"my list.txt"', true],
  ['web/package.json', 'make', true],
  ['a', 'make all', false],
  ['pare.sh', 'sh prepare.sh', false],
])('a change to %s affects the set-up %j: %p', (path, command, expected) =>
  expect(affectsSetup([path], [command])).toBe(expected),
);
