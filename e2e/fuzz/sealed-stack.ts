import { MUSTER_BIN, namespacePrefix, Sandbox } from '@muster/testing';
import { execa } from 'execa';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Agent } from 'undici';

/** The one server that the stack can reach besides its own. */
export const OUTSIDE_HOST = '127.0.0.1:8080';
const HANG_MS = 60_000;

export interface Call {
  method: string;
  path: string;
  body?: string | Buffer | undefined;
  headers?: Record<string, string>;
}

export interface Answer {
  /** 0 if no answer came. */
  status: number;
  text: string;
}

export interface SealedStack {
  send(call: Call): Promise<Answer>;
  /** The services' log lines that tell of an error or of an event that failed. */
  complaints(): string[];
  stop(): Promise<void>;
}

/** A stack that can do no harm whatever it is told: it has no runner, and no network but its own loopback. */
export async function startSealedStack(): Promise<SealedStack> {
  const sandbox = new Sandbox();
  const socketPath = join(sandbox.root, 'api.sock');
  const [unshare, ...isolation] = namespacePrefix();
  // Raising loopback takes the namespace's root, and PostgreSQL refuses to run as root.
  const asUser = [unshare, '--map-user=1000', '--map-group=1000', process.execPath];
  const script = [
    join(__dirname, 'inside-namespace.mjs'),
    MUSTER_BIN,
    socketPath,
    OUTSIDE_HOST.split(':')[1],
  ];
  const inside = execa(unshare, [...isolation, ...asUser, ...script], {
    env: { ...sandbox.env, RUNNER_POLL_TIMEOUT: '1' },
    extendEnv: false,
    cwd: sandbox.work,
  });
  const [token] = (await Promise.race([once(createInterface(inside.stdout), 'line'), inside])) as [string];
  const dispatcher = new Agent({ connect: { socketPath } });

  return {
    async send({ method, path, body, headers }) {
      try {
        // Not a URL, which would tidy the path.
        const answer = await dispatcher.request({
          origin: 'http://localhost',
          path,
          method,
          body,
          headers: {
            authorization: `Bearer ${token}`,
            ...(body !== undefined && { 'content-type': 'application/json' }),
            ...headers,
          },
          signal: AbortSignal.timeout(HANG_MS),
        });
        const isEndless = path.startsWith('/api/events') && answer.statusCode === 200;
        if (isEndless) answer.body.on('error', () => undefined).destroy();
        return { status: answer.statusCode, text: isEndless ? '' : await answer.body.text() };
      } catch (error) {
        return { status: 0, text: String(error) };
      }
    },
    complaints: () =>
      readFileSync(join(sandbox.env.MUSTER_HOME, 'logs', 'services.log'), 'utf8')
        .split('\n')
        .filter((line) => /"level":("error"|"fatal"|50|60)|An event failed|^[^{]/.test(line))
        .map((line) => line.slice(0, 600)),
    async stop() {
      await dispatcher.destroy();
      inside.stdin.end();
      await inside;
      sandbox.remove();
    },
  };
}
