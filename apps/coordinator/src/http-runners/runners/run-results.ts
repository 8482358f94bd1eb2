import { type Failure, headOf, httpIdOf, LIMITS, type RunResult } from '@muster/contracts';
import type { Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { RunLifecycle } from '../../runs/run-lifecycle';
import { EventsRepository } from '../sessions/events.repository';
import { HttpRunsRepository } from '../sessions/http-runs.repository';
import { HttpSessionsRepository } from '../sessions/http-sessions.repository';
import { ClaimsRepository } from './claims.repository';

export type Ended = { status: 'completed' | 'cancelled' } | { status: 'failed'; failure: Failure };

/** Ends claimed runs. A report carries no result, so that comes from the session. Call it inside `Matcher.matchAfter`. */
@Injectable()
export class RunResults {
  constructor(
    private readonly claims: ClaimsRepository,
    private readonly runs: HttpRunsRepository,
    private readonly sessions: HttpSessionsRepository,
    private readonly events: EventsRepository,
    private readonly lifecycle: RunLifecycle,
  ) {}

  async finish(tx: Transaction, runId: string, ended: Ended): Promise<void> {
    const run = await this.runs.find(tx, httpIdOf('run', runId));
    const session = run && (await this.sessions.findByUuid(tx, run.sessionUuid));
    const result: RunResult = {
      summary: headOf(
        (session && (await this.events.findAnswer(tx, session.uuid, runId))) ?? '',
        LIMITS.summary,
      ),
      // With this, `muster resume` goes back to the same runner, and goes on with the session there.
      executorSessionId:
        session?.executorSessionId ?? (ended.status === 'completed' ? session?.id : undefined),
    };
    const home = session?.home ?? undefined;
    const place = home && { hostname: home.hostname, directory: run?.projectDir ?? home.projectDir };
    await this.lifecycle.finish(tx, [{ runId, outcome: { ...ended, result }, place }]);
  }

  /** A runner that goes away reports nothing more. What its executors have finished must not be done again. */
  async keepFinishedWork(tx: Transaction, runnerId: string): Promise<void> {
    for (const runId of await this.claims.listUnreported(tx, runnerId))
      await this.finish(tx, runId, { status: 'completed' });
  }
}
