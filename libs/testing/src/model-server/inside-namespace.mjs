// Usage: inside-namespace.mjs PORT SOCKET PROGRAM [ARGUMENT...]
// Runs a program in a fresh network namespace, where the loopback PORT leads to the Unix SOCKET outside.
import { spawn } from 'node:child_process';
import { connect, createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { pipeline } from 'node:stream';

const [port, socketPath, program, ...args] = process.argv.slice(2);

if (Object.keys(networkInterfaces()).join() !== 'lo') throw new Error('Expected loopback and nothing else.');

createServer((inner) => pipeline(inner, connect(socketPath), inner, () => {})).listen(
  Number(port),
  '127.0.0.1',
  () => {
    spawn(program, args, { stdio: 'inherit' }).on('exit', (code) => process.exit(code ?? 1));
  },
);
