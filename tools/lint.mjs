// Runs ESLint and Prettier on the given paths. Without any, it takes all code, and checks the source's types too.
import { execa } from 'execa';

const paths = process.argv.slice(2);
const run = execa({ preferLocal: true, stdio: 'inherit', reject: false });
const eslint = (files) => run`eslint --max-warnings 0 --no-error-on-unmatched-pattern ${files}`;

const prettier = run`prettier --check --log-level warn ${paths.length > 0 ? paths : '.'}`;
// The module boundary rule checks nothing, and only warns, unless Nx has cached its project graph.
await execa({ preferLocal: true })`nx show projects`;
const linters =
  paths.length > 0
    ? [eslint(paths)]
    : [
        ...['.', 'apps/web'].map(
          (folder) => run`node --max-semi-space-size=64 tools/check-source.mjs ${folder}`,
        ),
        eslint('**/*.test.ts'),
      ];

const results = await Promise.all([prettier, ...linters]);
process.exitCode = results.some(({ failed }) => failed) ? 1 : 0;
