import { answerIn, type SessionEvent } from '@muster/contracts';
import type { Sql, Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';

/** A page ends early past this much, so that huge events are read in bounded pieces. */
const PAGE_BYTES = 16 * 1024 * 1024;

@Injectable()
export class EventsRepository {
  async insert(
    tx: Transaction,
    sessionUuid: string,
    runId: string | undefined,
    event: SessionEvent,
  ): Promise<number> {
    const [row] = await tx.query<{ id: number }>(
      'INSERT INTO http_events (session_uuid, run_id, at, is_answer, event) VALUES ($1, $2, $3, $4, $5) RETURNING id',
      [sessionUuid, runId, event.timestamp, answerIn(event) !== undefined, event],
    );
    return row?.id ?? 0;
  }

  async list(
    sql: Sql,
    sessionUuid: string,
    limit: number,
    offset: number,
  ): Promise<(SessionEvent & { id: number })[]> {
    const rows = await sql.query<{ id: number; event: SessionEvent }>(
      `SELECT id, event FROM (
         SELECT *, sum(size) OVER (ORDER BY at, id) - size AS bytes_before FROM (
           SELECT id, at, event, octet_length(event::text) AS size FROM http_events
           WHERE session_uuid = $1 ORDER BY at, id LIMIT $2 OFFSET $3
         ) AS page
       ) AS sized WHERE bytes_before < $4 ORDER BY at, id`,
      [sessionUuid, limit, offset, PAGE_BYTES],
    );
    return rows.map(({ id, event }) => ({ ...event, id }));
  }

  /** The assistant's last message by the executor's own clock, in the session or in one run of it. */
  async findAnswer(sql: Sql, sessionUuid: string, runId?: string): Promise<string | undefined> {
    const [row] = await sql.query<{ event: SessionEvent }>(
      `SELECT event FROM http_events WHERE session_uuid = $1 AND is_answer AND ($2::uuid IS NULL OR run_id = $2)
       ORDER BY at DESC, id DESC LIMIT 1`,
      [sessionUuid, runId],
    );
    return row && answerIn(row.event);
  }
}
