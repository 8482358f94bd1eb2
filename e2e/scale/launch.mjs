// Measures the named cases, such as `chain:1000` or `output:100`, or all of them, each in a process and on a stack of its own.
import { build } from 'esbuild';
import { spawnSync } from 'node:child_process';
import { join, resolve } from 'node:path';

const ALL = [
  ...['chain', 'fan-out', 'fan-in'].flatMap((shape) => [`${shape}:1000`, `${shape}:10000`]),
  ...['output:100', 'output:1000'],
];
const root = resolve(import.meta.dirname, '../..');
const outfile = join(root, '.nx', 'scale.cjs');

if (process.platform !== 'linux') {
  console.error('The measurements read /proc, so they need Linux.');
  process.exit(2);
}
await build({
  absWorkingDir: root,
  entryPoints: ['e2e/scale/measure.ts'],
  outfile,
  bundle: true,
  packages: 'external',
  platform: 'node',
  // libs/testing finds the built command from the place of its own source.
  define: { __dirname: JSON.stringify(join(root, 'libs/testing/src')) },
});

for (const name of process.argv.length > 2 ? process.argv.slice(2) : ALL) {
  const { status } = spawnSync(process.execPath, [outfile, name], { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}
