import { execa } from 'execa';

const paths = process.argv.length > 2 ? process.argv.slice(2) : ['.'];
const run = execa({ preferLocal: true, stdio: 'inherit', reject: false });

// The module boundary rule checks nothing, and only warns, unless Nx has cached its project graph.
await execa({ preferLocal: true })`nx show projects`;
const results = await Promise.all([
  run`eslint --max-warnings 0 ${paths}`,
  run`prettier --check --log-level warn ${paths}`,
]);
process.exitCode = results.some(({ failed }) => failed) ? 1 : 0;
