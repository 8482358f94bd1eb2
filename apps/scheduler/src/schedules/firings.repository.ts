import { type Firing, type Page, SCHEDULE_LIMITS } from '@muster/contracts';
import { type Sql, toPage, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';

const COLUMNS = `number, scheduled_at, through, count, is_manual, status, reason, run_id, plan_id, error,
  started_at, finished_at`;
const IS_OPEN = "status IN ('queued', 'running')";

type NewFiring = Pick<Firing, 'scheduledAt' | 'through' | 'count' | 'isManual' | 'status' | 'reason'>;

/** Whoever writes holds the lock of the schedule. */
@Injectable()
export class FiringsRepository {
  /** The oldest ones make room for it. */
  async insert(tx: Transaction, scheduleUuid: string, firing: NewFiring): Promise<Firing> {
    const { scheduledAt, through, count, isManual, status, reason } = firing;
    const [inserted] = await tx.query<Firing>(
      `WITH next AS (SELECT coalesce(max(number), 0) + 1 AS number FROM firings WHERE schedule_uuid = $1),
       pruned AS (
         DELETE FROM firings
         WHERE schedule_uuid = $1 AND number <= (SELECT number FROM next) - $8 AND NOT ${IS_OPEN}
       )
       INSERT INTO firings (schedule_uuid, number, scheduled_at, through, count, is_manual, status, reason)
       VALUES ($1, (SELECT number FROM next), $2, $3, $4, $5, $6, $7) RETURNING ${COLUMNS}`,
      [scheduleUuid, scheduledAt, through, count, isManual, status, reason, SCHEDULE_LIMITS.keptFirings],
    );
    return inserted as Firing;
  }

  /** Adds skips to the last entry, if that was skipped for the same reason. */
  async extendSkip(
    tx: Transaction,
    scheduleUuid: string,
    { reason, through, count }: NewFiring,
  ): Promise<boolean> {
    const extended = await tx.query(
      `UPDATE firings SET through = $3, count = count + $4
       WHERE schedule_uuid = $1 AND reason = $2
         AND number = (SELECT max(number) FROM firings WHERE schedule_uuid = $1)
       RETURNING 1`,
      [scheduleUuid, reason, through, count],
    );
    return extended.length > 0;
  }

  async save(tx: Transaction, scheduleUuid: string, firing: Firing): Promise<void> {
    const { number, status, reason, runId, planId, error, startedAt, finishedAt } = firing;
    await tx.query(
      `UPDATE firings
       SET status = $3, reason = $4, run_id = $5, plan_id = $6, error = $7, started_at = $8, finished_at = $9
       WHERE schedule_uuid = $1 AND number = $2`,
      [scheduleUuid, number, status, reason, runId, planId, error, startedAt, finishedAt],
    );
  }

  /** Oldest first. */
  listOpen(tx: Transaction, scheduleUuid: string): Promise<Firing[]> {
    return tx.query(
      `SELECT ${COLUMNS} FROM firings WHERE schedule_uuid = $1 AND ${IS_OPEN} ORDER BY number`,
      [scheduleUuid],
    );
  }

  async list(
    sql: Sql,
    scheduleUuid: string,
    page: { cursor?: string; limit: number },
  ): Promise<Page<Firing>> {
    const rows = await sql.query<Firing & { seq: number }>(
      `SELECT number AS seq, ${COLUMNS} FROM firings
       WHERE schedule_uuid = $1 AND number < $2 ORDER BY number DESC LIMIT $3`,
      [scheduleUuid, page.cursor ?? Number.MAX_SAFE_INTEGER, page.limit + 1],
    );
    return toPage(rows, page.limit, ({ seq, ...firing }) => firing);
  }
}
