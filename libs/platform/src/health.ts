import { messageOf, type Readiness } from '@muster/contracts';
import { createServer, type Server } from 'node:http';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatMetrics, type Metrics, METRICS_CONTENT_TYPE } from './metrics/metrics';

const CHECK_TIMEOUT_MS = 2000;

/** Throws, or hangs, when something is wrong. */
type Check = () => unknown;

async function verdictOf(check: Check): Promise<string> {
  try {
    const timeout = sleep(CHECK_TIMEOUT_MS, 'no answer', { ref: false });
    return await Promise.race([Promise.resolve(check()).then(() => 'ok'), timeout]);
  } catch (error) {
    return messageOf(error);
  }
}

/** Whether a service can do its work right now. */
export class Health {
  private readonly checks = new Map<string, Check>();
  phase: 'starting' | 'ok' | 'stopping' = 'starting';

  addCheck(name: string, check: Check): void {
    this.checks.set(name, check);
  }

  async readiness(): Promise<Readiness> {
    const verdicts = await Promise.all(
      [...this.checks].map(async ([name, check]) => [name, await verdictOf(check)] as const),
    );
    const checks = { service: this.phase, ...Object.fromEntries(verdicts) };
    return { ready: Object.values(checks).every((verdict) => verdict === 'ok'), checks };
  }
}

/** Serves `/healthz`, `/readyz` and `/metrics` for a service that has no HTTP port of its own. */
export async function serveHealth(
  health: Health,
  metrics: Metrics,
  host: string,
  port: number,
): Promise<Server> {
  const server = createServer((request, response) => {
    const answer = (status: number, body: object): void => {
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    };
    const sendMetrics = async (): Promise<void> => {
      const text = await formatMetrics([await metrics.read()]);
      response.writeHead(200, { 'content-type': METRICS_CONTENT_TYPE }).end(text);
    };
    if (request.url === '/healthz') answer(200, { status: 'ok' });
    else if (request.url === '/metrics') sendMetrics().catch(() => response.destroy());
    else if (request.url !== '/readyz')
      answer(404, { detail: 'This port serves /healthz, /readyz and /metrics.' });
    else void health.readiness().then((readiness) => answer(readiness.ready ? 200 : 503, readiness));
  });
  await once(server.listen(port, host), 'listening');
  return server;
}
