import type { Page, TriggerFiring } from '@muster/contracts';
import { type Sql, toPage, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import type { LaunchEnding } from '../launches/launch';

const COLUMNS = 'id, event, key, status, run_id, plan_id, error, created_at, finished_at';

export type NewFiring = Pick<TriggerFiring, 'key' | 'event' | 'status'> &
  Partial<Pick<TriggerFiring, 'runId' | 'planId' | 'error'>>;

@Injectable()
export class TriggerFiringsRepository {
  async insert(tx: Transaction, triggerId: string, firing: NewFiring): Promise<TriggerFiring> {
    const { key, event, status, runId, planId, error } = firing;
    const [row] = await tx.query<TriggerFiring>(
      `INSERT INTO trigger_firings (trigger_id, key, event, status, run_id, plan_id, error, finished_at)
       VALUES ($1, $2, $3, $4, $5, $6, $7, CASE WHEN $4 <> 'running' THEN now() END) RETURNING ${COLUMNS}`,
      [triggerId, key, event, status, runId, planId, error],
    );
    return row as TriggerFiring;
  }

  async find(sql: Sql, triggerId: string, key: string): Promise<TriggerFiring | undefined> {
    const statement = `SELECT ${COLUMNS} FROM trigger_firings WHERE trigger_id = $1 AND key = $2`;
    return (await sql.query<TriggerFiring>(statement, [triggerId, key]))[0];
  }

  async removeRefused(tx: Transaction, triggerId: string, key: string): Promise<void> {
    await tx.query(
      "DELETE FROM trigger_firings WHERE trigger_id = $1 AND key = $2 AND status IN ('cut_off', 'skipped')",
      [triggerId, key],
    );
  }

  async finish(tx: Transaction, launchId: string, { status, error }: LaunchEnding): Promise<void> {
    await tx.query(
      `UPDATE trigger_firings SET status = $2, error = $3, finished_at = now()
       WHERE coalesce(run_id, plan_id) = $1 AND status = 'running'`,
      [launchId, status, error],
    );
  }

  async list(
    sql: Sql,
    triggerId: string,
    cursor: string | undefined,
    limit: number,
  ): Promise<Page<TriggerFiring>> {
    const rows = await sql.query<TriggerFiring & { seq: number }>(
      `SELECT seq, ${COLUMNS} FROM trigger_firings WHERE trigger_id = $1 AND seq < $2 ORDER BY seq DESC LIMIT $3`,
      [triggerId, cursor ?? Number.MAX_SAFE_INTEGER, limit + 1],
    );
    return toPage(rows, limit, ({ seq, ...firing }) => firing);
  }
}
