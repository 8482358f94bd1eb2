import type { Connection } from '@muster/client';
import { HTTP_RUNNER_LIMITS, HTTP_RUNNER_ROUTES, messageOf } from '@muster/contracts';
import { type Answer, type LocalRequest, type LocalServer, serveLocally } from '@muster/runner';
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

/** A runner gives up on a request after 30 s or more. */
const PATIENCE_MS = 20_000;
const RETRY_MS = 500;
const POLL_PATH = '/runner/runs';

const ROUTES = HTTP_RUNNER_ROUTES.filter(({ role, runners }) => role === 'runner' || runners).map(
  ({ method, path }) => ({
    method,
    pattern: new RegExp(`^${path.replace(/:\w+/g, '[^/]+')}$`),
  }),
);

function wasNeverSent(error: unknown): boolean {
  return (error as { cause?: { code?: string } }).cause?.code === 'ECONNREFUSED';
}

async function forward(
  { url, token }: Connection,
  path: string,
  { method, query, body, signal }: LocalRequest,
): Promise<Answer> {
  const giveUpAt = Date.now() + PATIENCE_MS;
  const isPoll = path === POLL_PATH;
  for (;;) {
    let failure: unknown;
    try {
      const response = await fetch(url.replace(/\/+$/, '') + path + query, {
        method,
        signal,
        redirect: 'error',
        headers: { authorization: `Bearer ${token}`, ...(body && { 'content-type': 'application/json' }) },
        body: body || undefined,
      });
      const text = await response.text();
      const isRefusedForNow = response.status === 429 || (isPoll && response.status >= 500);
      if (!isRefusedForNow) return { status: response.status, text };
      failure = `it answered ${response.status}`;
    } catch (error) {
      // A report may be repeated, and so may a read. Anything else could then happen twice.
      const mayRepeat = method === 'GET' || path.startsWith(`${POLL_PATH}/`) || wasNeverSent(error);
      failure = (error as Error).cause ?? error;
      if (!mayRepeat) return { status: 502, detail: `${url} did not answer: ${messageOf(failure)}` };
    }
    await sleep(RETRY_MS);
    if (signal.aborted || Date.now() >= giveUpAt) {
      // Three failed polls end a runner, so an outage must look like a quiet time.
      return isPoll
        ? { status: 204, text: '' }
        : { status: 502, detail: `${url} did not answer: ${messageOf(failure)}` };
    }
  }
}

/**
 * Adds the token for a runner that cannot. Any user of the machine can reach a loopback port, so the URL ends in a
 * secret of its own.
 */
export async function openTokenProxy(
  connection: Connection,
  port: number,
  leaving: AbortSignal,
): Promise<LocalServer> {
  const prefix = Buffer.from(`/${randomBytes(24).toString('hex')}`);
  const server = await serveLocally(
    { port, maxBodyBytes: HTTP_RUNNER_LIMITS.eventBytes },
    async (request) => {
      const given = Buffer.from(request.path).subarray(0, prefix.length);
      if (given.length !== prefix.length || !timingSafeEqual(given, prefix))
        return { status: 401, detail: 'Use the whole URL that "muster runner-proxy" gave.' };
      const path = request.path.slice(prefix.length);
      if (!ROUTES.some(({ method, pattern }) => method === request.method && pattern.test(path)))
        return { status: 403, detail: 'This proxy passes on only what a runner and its executors ask.' };
      // A runner that is told to leave waits for its open poll, and would start a run that it never reports on.
      const signal = path === POLL_PATH ? AbortSignal.any([request.signal, leaving]) : request.signal;
      return forward(connection, path, { ...request, signal });
    },
  );
  return { ...server, url: server.url + prefix.toString() };
}
