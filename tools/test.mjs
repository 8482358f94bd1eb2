// Builds Muster, installs the servers if they are missing, and runs Jest with the given arguments.
import { execa } from 'execa';

// On two cores the whole suite takes longer than CI may. These files run with --extended, or when they are named.
const EXTENDED = String.raw`/e2e/.*\.extended\.test\.ts$`;

function jestArguments(given) {
  if (given[0] === '--extended') return [EXTENDED, ...given.slice(1)];
  return given.length > 0 ? given : ['--testPathIgnorePatterns', '/node_modules/', EXTENDED];
}

const run = execa({ preferLocal: true, stdio: 'inherit', reject: false });
const steps = [
  ['node', 'tools/build.mjs'],
  ['node', 'bin/muster', 'setup'],
  ['jest', ...jestArguments(process.argv.slice(2))],
];

for (const [program, ...args] of steps) {
  const { failed } = await run(program, args);
  if (failed) process.exit(1);
}
