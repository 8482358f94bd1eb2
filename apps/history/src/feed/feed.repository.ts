import type { EventScope, FeedEvent, MusterEvent } from '@muster/contracts';
import { Database, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';

@Injectable()
export class FeedRepository {
  constructor(private readonly database: Database) {}

  /** Numbers are given under a lock, not by a sequence, so that they have no gaps and appear in order. */
  async append(tx: Transaction, events: MusterEvent[]): Promise<void> {
    await tx.lock('feed');
    await tx.query(
      `INSERT INTO feed (seq, project_id, plan_id, run_id, event)
       SELECT (SELECT coalesce(max(seq), 0) FROM feed) + place, project_id, plan_id, run_id, event
       FROM unnest($1::text[], $2::uuid[], $3::uuid[], $4::json[]) WITH ORDINALITY AS t (project_id, plan_id, run_id, event, place)`,
      [
        events.map(({ projectId }) => projectId),
        events.map(({ planId }) => planId),
        events.map(({ runId }) => runId),
        events.map((event) => JSON.stringify(event)),
      ],
    );
  }

  async lastSeq(): Promise<number> {
    const [row] = await this.database.query<{ last: number | null }>('SELECT max(seq) AS last FROM feed');
    return row?.last ?? 0;
  }

  async read(scope: EventScope, after: number, through: number, limit: number): Promise<FeedEvent[]> {
    const rows = await this.database.query<{ seq: number; event: MusterEvent }>(
      `SELECT seq, event FROM feed
       WHERE seq > $1 AND seq <= $2 AND ($3::text IS NULL OR project_id = $3)
         AND ($4::uuid IS NULL OR plan_id = $4) AND ($5::uuid IS NULL OR run_id = $5)
       ORDER BY seq LIMIT $6`,
      [after, through, scope.projectId, scope.planId, scope.runId, limit],
    );
    return rows.map(({ seq, event }) => ({ seq, ...event }));
  }
}
