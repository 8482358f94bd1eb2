// Builds Muster, installs the servers if they are missing, and runs Jest with the given arguments.
import { execa } from 'execa';

// On two cores the whole suite takes longer than CI may. These run with --extended, or when they are named.
const EXTENDED =
  `api apply at-boot built-in-agent credentials git knowledge plans run-history runner stack steering
  sub-agents team-commands tool-pool write-back`.split(/\s+/);

function jestArguments(given) {
  const extended = EXTENDED.map((name) => `/e2e/${name}\\.test\\.ts$`);
  if (given[0] === '--extended') return [...extended, ...given.slice(1)];
  return given.length > 0 ? given : ['--testPathIgnorePatterns', '/node_modules/', ...extended];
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
