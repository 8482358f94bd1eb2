import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';
import { StackError } from './stack-error';

export const LOOPBACK = '127.0.0.1';

// Below the range that systems lend to outgoing connections, which could take a server's port while it restarts.
const FIRST_PORT = 15_000;
const LAST_PORT = 32_000;
const RANDOM_TRIES = 100;

/** The system's code for why nothing can listen on a port, or undefined if it is free. */
export function whyPortIsUnusable(port: number, host = LOOPBACK): Promise<string | undefined> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy());
    server.once('error', (error: NodeJS.ErrnoException) => resolve(error.code ?? error.message));
    server.listen(port, host, () => server.close(() => resolve(undefined)));
  });
}

/** Gives out free ports, never the same one twice. */
export class PortPicker {
  private readonly given = new Set<number>();

  /** The first free one of `preferred`, or else any. */
  async pick(...preferred: (number | undefined)[]): Promise<number> {
    const random = Array.from({ length: RANDOM_TRIES }, () => randomInt(FIRST_PORT, LAST_PORT));
    for (const port of [...preferred, ...random]) {
      if (!port || this.given.has(port)) continue;
      this.given.add(port);
      if (!(await whyPortIsUnusable(port))) return port;
    }
    throw new StackError(`No free port was found on ${LOOPBACK}. Check that the loopback interface is up.`);
  }
}

/** Whether a process's last words say that its port was taken. */
export function tellsOfTakenPort(text: string): boolean {
  return /EADDRINUSE|already in use/i.test(text);
}
