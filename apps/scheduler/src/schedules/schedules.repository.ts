import type { Input } from '@muster/contracts';
import type { Sql, Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { mentionsOf } from '../launches/hand-over';
import type { Schedule } from './schedule';

const COLUMNS =
  'uuid, project_id, id, settings, description, action, next_run_at, paused_reason, tally, created_at';

/** A schedule is changed only under the lock of its row, which is what makes each firing happen once. */
@Injectable()
export class SchedulesRepository {
  async find(sql: Sql, projectId: string, id: string, { lock = false } = {}): Promise<Schedule | undefined> {
    const [schedule] = await sql.query<Schedule>(
      `SELECT ${COLUMNS} FROM schedules WHERE project_id = $1 AND id = $2 ${lock ? 'FOR UPDATE' : ''}`,
      [projectId, id],
    );
    return schedule;
  }

  async lock(tx: Transaction, uuid: string): Promise<Schedule | undefined> {
    return (
      await tx.query<Schedule>(`SELECT ${COLUMNS} FROM schedules WHERE uuid = $1 FOR UPDATE`, [uuid])
    )[0];
  }

  /** One that another replica holds is passed over. If it is still due then, the next sweep finds it. */
  async lockIfDue(tx: Transaction, uuid: string, now: string): Promise<Schedule | undefined> {
    const [schedule] = await tx.query<Schedule>(
      `SELECT ${COLUMNS} FROM schedules WHERE uuid = $1 AND next_run_at <= $2 FOR UPDATE SKIP LOCKED`,
      [uuid, now],
    );
    return schedule;
  }

  lockOfAgent(tx: Transaction, projectId: string, agentId: string): Promise<Schedule[]> {
    return tx.query(
      `SELECT ${COLUMNS} FROM schedules WHERE project_id = $1 AND action::jsonb @> ANY ($2::jsonb[]) ORDER BY id FOR UPDATE`,
      [projectId, mentionsOf(agentId)],
    );
  }

  list(sql: Sql, filter: Input<'listSchedules'>): Promise<(Schedule & { seq: number })[]> {
    const { projectId, agentId, cursor = 0, limit } = filter;
    return sql.query(
      `SELECT seq, ${COLUMNS} FROM schedules
       WHERE project_id = $1 AND ($2::text IS NULL OR action->>'agentId' = $2) AND seq > $3 ORDER BY seq LIMIT $4`,
      [projectId, agentId, cursor, limit + 1],
    );
  }

  async listIds(sql: Sql, projectId: string): Promise<string[]> {
    const rows = await sql.query<{ id: string }>('SELECT id FROM schedules WHERE project_id = $1', [
      projectId,
    ]);
    return rows.map(({ id }) => id);
  }

  listDue(sql: Sql, by: string, limit: number): Promise<{ uuid: string; nextRunAt: string }[]> {
    return sql.query(
      'SELECT uuid, next_run_at FROM schedules WHERE next_run_at <= $1 ORDER BY next_run_at LIMIT $2',
      [by, limit],
    );
  }

  async save(tx: Transaction, schedule: Schedule): Promise<void> {
    const { uuid, projectId, id, settings, description, action, nextRunAt, pausedReason, tally } = schedule;
    await tx.query(
      `INSERT INTO schedules (${COLUMNS}) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
       ON CONFLICT (uuid) DO UPDATE
       SET settings = $4, description = $5, action = $6, next_run_at = $7, paused_reason = $8, tally = $9`,
      [
        uuid,
        projectId,
        id,
        settings,
        description,
        action,
        nextRunAt,
        pausedReason,
        tally,
        schedule.createdAt,
      ],
    );
  }

  /** Leaves out the action, which may be large, and which no firing changes. */
  async saveProgress(tx: Transaction, { uuid, nextRunAt, pausedReason, tally }: Schedule): Promise<void> {
    await tx.query('UPDATE schedules SET next_run_at = $2, paused_reason = $3, tally = $4 WHERE uuid = $1', [
      uuid,
      nextRunAt,
      pausedReason,
      tally,
    ]);
  }

  async remove(tx: Transaction, { uuid }: Schedule): Promise<void> {
    await tx.query('DELETE FROM schedules WHERE uuid = $1', [uuid]);
  }
}
