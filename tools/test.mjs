// Builds Muster, installs the servers if they are missing, and runs Jest with the given arguments.
import { execa } from 'execa';

const run = execa({ preferLocal: true, stdio: 'inherit', reject: false });
const steps = [
  ['node', 'tools/build.mjs'],
  ['node', 'bin/muster', 'setup'],
  ['jest', ...process.argv.slice(2)],
];

for (const [program, ...args] of steps) {
  const { failed } = await run(program, args);
  if (failed) process.exit(1);
}
