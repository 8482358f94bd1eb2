import { suggestPrefixes } from './command-prefixes';

test.each([
  ['git commit -m "a b"', ['git commit']],
  ['npm run build -- --watch 2>&1 | tail -5', ['npm run build', 'tail']],
  ['python3 tools/check.py --fast', ['python3 tools/check.py']],
  ['python3 -m pytest tests', ['python3 -m pytest']],
  ['npx tsc --noEmit', ['npx tsc']],
])('for %s, the prefixes %j are offered', (line, prefixes) =>
  expect(suggestPrefixes(line)).toEqual(prefixes),
);

test.each([
  'rm -rf build',
  'bash -c "ls"',
  '/bin/sh',
  'node -e 1',
  'sudo make',
  'CI=1 make',
  'ls && git clean -f',
  'echo $HOME',
])('no prefix is offered for %s', (line) => expect(suggestPrefixes(line)).toEqual([]));
