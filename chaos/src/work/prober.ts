import type { Connection } from '@muster/client';
import { setTimeout as sleep } from 'node:timers/promises';
import type { History } from '../check/evidence';
import { PATIENCE_MS, until } from '../until';
import { PROJECT } from './terms';
import type { Workload } from './workload';

/** One for each service. */
const PATHS = ['plans', 'agent-runs', 'schedules']
  .map((list) => `/api/projects/${PROJECT}/${list}?limit=1`)
  .concat('/api/transcripts/search?q=nothing', '/api/tokens');
const EVERY_MS = 500;
/** A request that has no answer by then hangs. */
const HANG_MS = 45_000;

/** Sends single requests, with no retries, and notes how they are answered. */
export class Prober {
  private readonly stopping = new AbortController();

  constructor(
    private readonly connection: Connection,
    private readonly history: History,
    private readonly workload: Workload,
  ) {}

  async askForever(): Promise<void> {
    for (let turn = 0; !this.stopping.signal.aborted; turn++) {
      void this.ask(PATHS[turn % PATHS.length] ?? '');
      await sleep(EVERY_MS);
    }
  }

  /** Resolves once each service's route has answered, or hangs. */
  async askAll(during: string): Promise<void> {
    await Promise.all(PATHS.map((path) => this.ask(path, during)));
  }

  async isReady(): Promise<boolean> {
    const response = await fetch(`${this.connection.url}/readyz`, { signal: AbortSignal.timeout(HANG_MS) });
    await response.arrayBuffer();
    return response.ok;
  }

  /** Milliseconds until every service is ready and a new plan has then run to its end. Null if that never happens. */
  async timeUntilWorking(): Promise<number | null> {
    const start = performance.now();
    if (!(await until(() => this.isReady()))) return null;
    const canary = this.workload.runCanary().then(
      () => Math.round(performance.now() - start),
      () => null,
    );
    return Promise.race([canary, sleep(PATIENCE_MS, null)]);
  }

  stop(): void {
    this.stopping.abort();
  }

  private async ask(path: string, during?: string): Promise<void> {
    const { url, token } = this.connection;
    const start = performance.now();
    const signal = AbortSignal.timeout(HANG_MS);
    const response = await fetch(url + path, { headers: { authorization: `Bearer ${token}` }, signal }).catch(
      () => undefined,
    );
    await response?.arrayBuffer().catch(() => undefined);
    this.history.answers.push({
      during,
      path,
      status: response?.status ?? null,
      retryAfter: response?.headers.get('retry-after') ?? null,
      ms: Math.round(performance.now() - start),
    });
  }
}
