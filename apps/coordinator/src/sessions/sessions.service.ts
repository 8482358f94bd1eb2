import { type Input, MusterError, type Run } from '@muster/contracts';
import { Idempotency, type RequestContext, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { Matcher } from '../matching/matcher';
import { RunLifecycle } from '../runs/run-lifecycle';
import { RunsService } from '../runs/runs.service';
import type { StoredRun } from '../runs/run-row';
import { resumeObstacle, resumingRun } from './follow-on-runs';
import { SessionsRepository } from './sessions.repository';

@Injectable()
export class SessionsService {
  constructor(
    private readonly repository: SessionsRepository,
    private readonly runs: RunsService,
    private readonly lifecycle: RunLifecycle,
    private readonly matcher: Matcher,
    private readonly idempotency: Idempotency,
  ) {}

  resume(input: Input<'resumeRun'>, request: RequestContext): Promise<Run> {
    const { projectId, runId, prompt, timeout } = input;
    const id = randomUUID();
    return this.idempotency.once(request, input, async (tx) => {
      await this.matcher.matchAfter(tx, async () => {
        const latest = await this.findResumable(tx, projectId, runId);
        await this.lifecycle.requireRoom(tx, projectId);
        await this.lifecycle.enqueue(tx, [resumingRun(id, latest, prompt, timeout)]);
      });
      return this.runs.get({ projectId, runId: id }, tx);
    });
  }

  /** A conversation has one end, so any run of it stands for its last. Call it inside `Matcher.matchAfter`. */
  async findResumable(tx: Transaction, projectId: string, runId: string): Promise<StoredRun> {
    const run = await this.runs.getRow({ projectId, runId }, tx);
    const latest = await this.repository.findLatest(tx, run.sessionId);
    const obstacle = resumeObstacle(run, latest);
    if (obstacle) throw new MusterError('invalid_state', obstacle);
    return latest;
  }
}
