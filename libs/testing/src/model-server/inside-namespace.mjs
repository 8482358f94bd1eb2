// Usage: inside-namespace.mjs PORT[,PORT...] FOLDER PROGRAM [ARGUMENT...]
// Runs a program in a fresh network namespace, where each loopback PORT leads to the Unix socket FOLDER/PORT.sock outside.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';

const [ports, folder, program, ...args] = process.argv.slice(2);

if (Object.keys(networkInterfaces()).join() !== 'lo') throw new Error('Expected loopback and nothing else.');

for (const port of ports.split(',')) {
  const relay = createServer((inner) =>
    pipeline(inner, connect(join(folder, `${port}.sock`)), inner, () => {}),
  );
  await once(relay.listen(Number(port), '127.0.0.1'), 'listening');
}
spawn(program, args, { stdio: 'inherit' }).on('exit', (code) => process.exit(code ?? 1));
