import { isHttpRunner } from '@muster/contracts';
import type { Transaction } from '@muster/platform';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { RunLifecycle } from '../../runs/run-lifecycle';
import type { RunRow } from '../../runs/run-row';
import { type Callback, callbackPrompt } from './callback-prompt';
import { CallbacksRepository } from './callbacks.repository';
import { EventsRepository } from './events.repository';
import { HttpRunsRepository } from './http-runs.repository';
import { HttpSessionsRepository } from './http-sessions.repository';
import type { SessionRow } from './session-row';
import { TurnStarts } from './turn-starts';

interface TurnEnd {
  /** A session made by `POST /sessions` has none. */
  runId?: string;
  status: 'finished' | 'failed' | 'stopped';
  error?: string;
}

function endOf({ id, status, failure }: RunRow): TurnEnd {
  if (status === 'completed') return { runId: id, status: 'finished' };
  if (status === 'cancelled')
    return { runId: id, status: 'stopped', error: 'The session was stopped manually.' };
  return { runId: id, status: 'failed', error: failure?.message };
}

/**
 * A turn ends with its `session_stop` event or with its run, whichever comes first. Then its parent is called back, and
 * it hears of its own children. Call it inside `Matcher.matchAfter`.
 */
@Injectable()
export class TurnEnds implements OnModuleInit {
  constructor(
    private readonly sessions: HttpSessionsRepository,
    private readonly runs: HttpRunsRepository,
    private readonly events: EventsRepository,
    private readonly callbacks: CallbacksRepository,
    private readonly starts: TurnStarts,
    private readonly lifecycle: RunLifecycle,
  ) {}

  onModuleInit(): void {
    this.lifecycle.onAgentRunsFinished((tx, runs) => this.afterRuns(tx, runs));
  }

  async end(tx: Transaction, session: SessionRow, turnEnd: TurnEnd): Promise<void> {
    const last = (await this.runs.listUnfinished(tx, session.uuid)).at(-1);
    if (last === undefined || last === turnEnd.runId)
      await this.sessions.update(tx, session.uuid, { status: turnEnd.status });
    await this.tellParent(tx, session, turnEnd);
    await this.deliverTo(tx, session.uuid);
  }

  private async afterRuns(tx: Transaction, runs: RunRow[]): Promise<void> {
    const known = await this.sessions.listKnown(
      tx,
      runs.map(({ sessionId }) => sessionId),
    );
    for (const run of runs.filter(({ sessionId }) => known.includes(sessionId))) {
      const session = (await this.sessions.findByUuid(tx, run.sessionId)) as SessionRow;
      if (run.runnerId && !isHttpRunner(run.runnerId)) await this.speakFor(tx, session, run, run.runnerId);
      await this.starts.releaseNext(tx, session.uuid);
      await this.end(tx, session, endOf(run));
    }
  }

  /** Muster's own runners neither bind nor post events. */
  private async speakFor(
    tx: Transaction,
    session: SessionRow,
    { id, result }: RunRow,
    runnerId: string,
  ): Promise<void> {
    await this.sessions.noteHome(tx, session.uuid, runnerId);
    const { hostname, executorProfile } = (await this.sessions.findByUuid(tx, session.uuid))?.home ?? {};
    await this.sessions.update(tx, session.uuid, {
      hostname,
      executorProfile,
      executorSessionId: result?.executorSessionId,
    });
    if (!result) return;
    await this.events.insert(tx, session.uuid, id, {
      event_type: 'message',
      session_id: session.id,
      timestamp: new Date().toISOString(),
      role: 'assistant',
      content: [{ type: 'text', text: result.summary }],
    });
  }

  private async tellParent(
    tx: Transaction,
    child: SessionRow,
    { runId, status, error }: TurnEnd,
  ): Promise<void> {
    const run = runId && (await this.runs.markParentTold(tx, runId));
    if (!run) return;
    const parentId = [run, child].find(
      (each) => each.executionMode === 'async_callback' && each.parentId,
    )?.parentId;
    const parent = parentId && parentId !== child.id && (await this.sessions.find(tx, parentId));
    if (!parent) return;
    const hasFailed = status !== 'finished';
    const text = hasFailed ? error : await this.events.findAnswer(tx, child.uuid, runId);
    const callback: Callback = { childId: child.id, hasFailed, text: text ?? 'It gave no result.' };
    await this.callbacks.add(tx, parent.uuid, callback);
    await this.deliverTo(tx, parent.uuid);
  }

  /** A session that a person has stopped stays so. Its callbacks wait until it is resumed. */
  private async deliverTo(tx: Transaction, uuid: string): Promise<void> {
    const session = await this.sessions.findByUuid(tx, uuid);
    if (session?.status !== 'finished' && session?.status !== 'failed') return;
    if (await this.starts.obstacleTo(tx, session)) return;
    const callbacks = await this.callbacks.take(tx, uuid);
    if (callbacks.length === 0) return;
    await this.starts.begin(tx, session, {
      type: 'resume_session',
      prompt: callbackPrompt(callbacks),
      executionMode: 'sync',
    });
  }
}
