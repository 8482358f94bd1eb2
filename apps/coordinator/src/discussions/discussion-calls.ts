import {
  DISCUSSION_LIMITS,
  type DiscussionSummary,
  type internalOperations,
  LIMITS,
  MusterError,
  type ParsedInputOf,
  questionOf,
  SUB_AGENT_DEFAULTS,
} from '@muster/contracts';
import { Outbox, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { RunLifecycle } from '../runs/run-lifecycle';
import type { StoredRun } from '../runs/run-row';
import { RunsRepository } from '../runs/runs.repository';
import { runBeside } from '../sessions/follow-on-runs';
import { RunCalls } from '../sessions/run-calls';
import { DiscussionCallsRepository } from './discussion-calls.repository';

export type DiscussionCall = ParsedInputOf<typeof internalOperations.awaitDiscussion>;

function obstacleFor({ request, cancelRequested, round }: StoredRun, started: number): string | undefined {
  if (request.lineage?.isSubAgent || questionOf(request.work)) return 'This run cannot start a discussion.';
  if (cancelRequested) return 'This run is being cancelled.';
  if (round >= LIMITS.rounds)
    return `Agents have set each other to work ${LIMITS.rounds} times in a row. Decide it yourself, or ask a person.`;
  if (started < DISCUSSION_LIMITS.perRun) return undefined;
  return `A run can start at most ${DISCUSSION_LIMITS.perRun} discussions. Decide it yourself, or ask a person.`;
}

/** Discussions that agents start. The caller gives up its slot and its worker place until the discussion ends. */
@Injectable()
export class DiscussionCalls {
  constructor(
    private readonly repository: DiscussionCallsRepository,
    private readonly calls: RunCalls,
    private readonly runs: RunsRepository,
    private readonly outbox: Outbox,
    lifecycle: RunLifecycle,
  ) {
    lifecycle.onAgentRunsFinished((tx, ended) =>
      this.withdrawOfRuns(
        tx,
        ended.map(({ id }) => id),
      ),
    );
  }

  /** Null until the discussion has ended and the caller may go on. The caller asks again with the same key. */
  await(call: DiscussionCall): Promise<DiscussionSummary | null> {
    return this.calls.under(call, async (tx, caller) => {
      const earlier = await this.repository.listOf(tx, caller.id);
      const known = earlier.find(({ callKey }) => callKey === call.callKey);
      if (known?.ended) return (await this.calls.mayGoOn(tx, caller)) ? known.ended : null;
      if (!known) await this.start(tx, caller, call, earlier.length);
      if (call.keepsProcess) await this.calls.keepWaiting(tx, caller);
      return null;
    });
  }

  /** Call it inside `Matcher.matchAfter`. */
  async answer(tx: Transaction, ended: DiscussionSummary): Promise<void> {
    await this.runs.wake(tx, await this.repository.end(tx, ended));
  }

  /** Nobody is left to read their decisions. */
  async withdrawOfRuns(tx: Transaction, runIds: string[], callKey?: string): Promise<void> {
    const ids = await this.repository.close(tx, runIds, callKey);
    if (ids.length === 0) return;
    await this.outbox.add(
      tx,
      ids.map((id) => ({ type: 'discussion.withdrawn', data: { id } })),
    );
  }

  private async start(
    tx: Transaction,
    caller: StoredRun,
    call: DiscussionCall,
    started: number,
  ): Promise<void> {
    const obstacle = obstacleFor(caller, started);
    if (obstacle) throw new MusterError('forbidden', obstacle);
    // It would keep its slot, which the turns may need.
    if (call.keepsProcess && !(await this.calls.hasRoomToWait(tx, caller)))
      throw new MusterError(
        'invalid_state',
        'Too many agents wait on this machine. Decide it yourself, or try later.',
      );

    const {
      id,
      projectId,
      work: _work,
      ...inherited
    } = runBeside(caller, randomUUID(), caller.request.work, call.startFrom);
    const run = {
      ...inherited,
      labels: caller.labels ?? undefined,
      round: caller.round + 1,
      payerRunId: caller.id,
      timeoutSeconds: SUB_AGENT_DEFAULTS.timeoutSeconds,
      continues: true,
    };
    const startedBy = caller.agentId ?? `run:${caller.id}`;
    await this.repository.add(tx, caller.id, call.callKey, id);
    await this.outbox.add(tx, [
      { type: 'discussion.wanted', projectId, data: { ...call.terms, id, projectId, startedBy, run } },
    ]);
  }
}
