import type { Connection } from '@muster/client';
import { HTTP_RUNNER_LIMITS, HTTP_RUNNER_ROUTES, messageOf } from '@muster/contracts';
import { type Answer, type LocalRequest, type LocalServer, serveLocally } from '@muster/runner';
import { setTimeout as sleep } from 'node:timers/promises';
import { say } from '../support/output';
import { ReportQueue } from './report-queue';

/** A runner gives up on a request after 30 s or more. */
const PATIENCE_MS = 20_000;
const RETRY_MS = 500;
const POLL_PATH = '/runner/runs';
/** A runner's leaving is among them, so that it does not overtake its last reports. */
const QUEUED = /^(report|bind|updateHttpSession|addHttpSessionEvent|deregister)/;

const ROUTES = HTTP_RUNNER_ROUTES.filter(({ role, runners }) => role === 'runner' || runners).map(
  ({ method, path, operation }) => ({
    method,
    isQueued: QUEUED.test(operation),
    pattern: new RegExp(`^${path.replace(/:\w+/g, '[^/]+')}$`),
  }),
);

function wasNeverSent(error: unknown): boolean {
  return (error as { cause?: { code?: string } }).cause?.code === 'ECONNREFUSED';
}

async function send(
  { url, token }: Connection,
  { method, path, query, body, signal }: LocalRequest,
  idempotencyKey?: string,
): Promise<Answer> {
  const response = await fetch(url.replace(/\/+$/, '') + path + query, {
    method,
    signal,
    redirect: 'error',
    headers: {
      authorization: `Bearer ${token}`,
      ...(body && { 'content-type': 'application/json' }),
      ...(idempotencyKey && { 'idempotency-key': idempotencyKey }),
    },
    body: body || undefined,
  });
  return { status: response.status, text: await response.text() };
}

/** For a request whose sender needs the answer. */
async function forward(connection: Connection, request: LocalRequest): Promise<Answer> {
  const giveUpAt = Date.now() + PATIENCE_MS;
  const isPoll = request.path === POLL_PATH;
  const noAnswer = (failure: unknown): Answer => ({
    status: 502,
    detail: `${connection.url} did not answer: ${messageOf(failure)}`,
  });
  for (;;) {
    let failure: unknown;
    try {
      const answer = await send(connection, request);
      const isRefusedForNow = answer.status === 429 || (isPoll && answer.status >= 500);
      if (!isRefusedForNow) return answer;
      failure = `it answered ${answer.status}`;
    } catch (error) {
      failure = (error as Error).cause ?? error;
      // A read may be repeated. Anything else could then happen twice.
      if (request.method !== 'GET' && !wasNeverSent(error)) return noAnswer(failure);
    }
    await sleep(RETRY_MS);
    // Three failed polls end a runner, so an outage must look like a quiet time.
    if (request.signal.aborted || Date.now() >= giveUpAt)
      return isPoll ? { status: 204, text: '' } : noAnswer(failure);
  }
}

/** Adds the token for a runner that cannot. */
export async function openTokenProxy(
  connection: Connection,
  port: number,
  leaving: AbortSignal,
): Promise<LocalServer> {
  const reports = new ReportQueue((request, key) => send(connection, request, key));
  const server = await serveLocally(
    { port, maxBodyBytes: HTTP_RUNNER_LIMITS.eventBytes },
    async (request) => {
      const route = ROUTES.find(
        ({ method, pattern }) => method === request.method && pattern.test(request.path),
      );
      if (!route)
        return { status: 403, detail: 'This proxy passes on only what a runner and its executors ask.' };
      if (route.isQueued) return reports.add(request);
      // A runner that is told to leave waits for its open poll, and would start a run that it never reports on.
      const signal = request.path === POLL_PATH ? AbortSignal.any([request.signal, leaving]) : request.signal;
      return forward(connection, { ...request, signal });
    },
  );
  const close = async (): Promise<void> => {
    await server.close();
    const lost = await reports.close(PATIENCE_MS);
    if (lost > 0)
      say(`Events and reports that never reached the stack: ${lost}. Their runs will be queued again.`);
  };
  return { ...server, close };
}
