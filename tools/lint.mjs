import { execa } from 'execa';

const paths = process.argv.length > 2 ? process.argv.slice(2) : ['.'];
// Source is linted with its types, which takes far longer, so the tests get a process of their own.
const tests = '**/*.test.ts';
const eslintParts = process.argv.length > 2 ? [paths] : [['.', '--ignore-pattern', tests], [tests]];
const run = execa({ preferLocal: true, stdio: 'inherit', reject: false });

// The module boundary rule checks nothing, and only warns, unless Nx has cached its project graph.
await execa({ preferLocal: true })`nx show projects`;
const results = await Promise.all([
  ...eslintParts.map((part) => run`eslint --max-warnings 0 --no-error-on-unmatched-pattern ${part}`),
  run`prettier --check --log-level warn ${paths}`,
]);
process.exitCode = results.some(({ failed }) => failed) ? 1 : 0;
