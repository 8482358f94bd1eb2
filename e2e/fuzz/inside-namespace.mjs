// Runs in a network namespace that has only loopback: starts a stack with no runner, and offers its API on a Unix
// socket, which the test can reach from outside. It stops the stack when its standard input ends.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';

const [musterBin, socketPath, outsidePort] = process.argv.slice(2);
const muster = (...args) => execFileSync(process.execPath, [musterBin, ...args]);

// Stands in for webhook receivers and git hosts, and gives them answers that they do not expect.
const ANSWERS = ['[]', '{}', 'null', '<html>', '[{"id":1}]'];
let answered = 0;
const outside = createHttpServer((request, response) =>
  request.resume().on('end', () => response.end(ANSWERS[answered++ % ANSWERS.length])),
);
await once(outside.listen(Number(outsidePort), '127.0.0.1'), 'listening');

muster('up', '--detach', '--no-runner', '--port', '0');
const { url, token } = JSON.parse(readFileSync(join(process.env.MUSTER_HOME, 'connection.json'), 'utf8'));
const relay = createServer((caller) =>
  pipeline(caller, connect(Number(new URL(url).port), '127.0.0.1'), caller, () => undefined),
);
await once(relay.listen(socketPath), 'listening');
console.log(token);

await once(process.stdin.resume(), 'end');
muster('down');
process.exit();
