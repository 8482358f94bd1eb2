import type { Hold, Input, Login } from '@muster/contracts';
import type { Sql, Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { RUN_COLUMNS, type RunRow, WHAT_IT_AWAITS } from '../runs/run-row';
import type { Standing } from './hold-rules';

/** A coding agent can take this long to start and show a first sign that its model answers. */
const TRIAL = "interval '2 minutes'";
/** So that a plan which nobody watches ends by itself. */
const PATIENCE = "interval '1 hour'";

export interface HoldRow extends Hold, Standing {
  seq: number;
  /** Null if no run has the trial to itself now. */
  trialRunId: string | null;
}

const COLUMNS = `id, seq, login, cause, message, since, resumes_at, failed_trials,
  CASE WHEN trial_until > now() THEN trial_run_id END AS trial_run_id,
  CASE WHEN resumes_at <= now() THEN 0 ELSE extract(epoch FROM resumes_at - now())::float8 END AS seconds_left,
  (SELECT count(*) FROM hold_waits WHERE hold_id = holds.id) AS waiting_runs`;

export function toHold({ seq, secondsLeft, failedTrials, trialRunId, ...hold }: HoldRow): Hold {
  return hold;
}

/** There is at most a row for each login in use, so the sweeps read them all. */
@Injectable()
export class HoldsRepository {
  /** False for a run that has no hold before it and none behind it, as nearly all have. */
  async isConcerned(sql: Sql, runId: string, { fingerprint }: Login): Promise<boolean> {
    const rows = await sql.query(
      'SELECT FROM runs WHERE id = $1 AND (refusals > 0 OR EXISTS (SELECT FROM holds WHERE fingerprint = $2))',
      [runId, fingerprint],
    );
    return rows.length > 0;
  }

  async find(tx: Transaction, { fingerprint }: Login): Promise<HoldRow | undefined> {
    return (await tx.query<HoldRow>(`SELECT ${COLUMNS} FROM holds WHERE fingerprint = $1`, [fingerprint]))[0];
  }

  /** Newest first, with one row more than the limit. */
  list(sql: Sql, { cursor, limit }: Input<'listHolds'>): Promise<HoldRow[]> {
    return sql.query(`SELECT ${COLUMNS} FROM holds WHERE seq < $1 ORDER BY seq DESC LIMIT $2`, [
      cursor ?? Number.MAX_SAFE_INTEGER,
      limit + 1,
    ]);
  }

  /** Those whose time has come, and that no run is trying. */
  listDue(tx: Transaction): Promise<HoldRow[]> {
    return tx.query(
      `SELECT ${COLUMNS} FROM holds WHERE resumes_at <= now() AND NOT coalesce(trial_until > now(), false) ORDER BY seq`,
      [],
    );
  }

  async save(tx: Transaction, login: Login, standing: Standing, message: string): Promise<HoldRow> {
    const [row] = await tx.query<HoldRow>(
      `INSERT INTO holds (fingerprint, login, cause, message, resumes_at, failed_trials)
       VALUES ($1, $2, $3, $4, now() + make_interval(secs => $5), $6)
       ON CONFLICT (fingerprint) DO UPDATE SET cause = $3, message = $4, resumes_at = excluded.resumes_at,
         failed_trials = $6, trial_run_id = NULL, trial_until = NULL,
         since = CASE WHEN excluded.resumes_at IS NULL THEN now() ELSE holds.since END
       RETURNING ${COLUMNS}`,
      [login.fingerprint, login.name, standing.cause, message, standing.secondsLeft, standing.failedTrials],
    );
    return row as HoldRow;
  }

  async remove(tx: Transaction, id: string): Promise<HoldRow | undefined> {
    return (await tx.query<HoldRow>(`DELETE FROM holds WHERE id = $1 RETURNING ${COLUMNS}`, [id]))[0];
  }

  async giveTrial(tx: Transaction, id: string, runId: string): Promise<void> {
    await tx.query(`UPDATE holds SET trial_run_id = $2, trial_until = now() + ${TRIAL} WHERE id = $1`, [
      id,
      runId,
    ]);
  }

  /** Whether the run's plan was getting work done when the hold began, and the hold is young enough to wait for. A choice that rules made is no work. */
  async isWorthWaiting(tx: Transaction, { id }: HoldRow, { planId }: RunRow): Promise<boolean> {
    const rows = await tx.query(
      `SELECT FROM holds WHERE id = $1 AND since > now() - ${PATIENCE} AND EXISTS (
         SELECT FROM runs WHERE plan_id = $2 AND kind = 'prompt' AND status = 'completed'
           AND started_at IS NOT NULL AND created_at < holds.since)`,
      [id, planId],
    );
    return rows.length > 0;
  }

  /** Gives how many there have been in a row. A run that waits already has been counted. */
  async countRefusal(tx: Transaction, runId: string): Promise<number> {
    const [row] = await tx.query<{ refusals: number }>(
      `UPDATE runs SET refusals = refusals + (NOT EXISTS (SELECT FROM hold_waits WHERE run_id = $1))::int
       WHERE id = $1 RETURNING refusals`,
      [runId],
    );
    return row?.refusals ?? 0;
  }

  async forgetRefusals(tx: Transaction, runId: string): Promise<void> {
    await tx.query('UPDATE runs SET refusals = 0 WHERE id = $1 AND refusals > 0', [runId]);
  }

  async addWait(tx: Transaction, runId: string, holdId: string, reason: string): Promise<void> {
    await tx.query(
      'INSERT INTO hold_waits VALUES ($1, $2, $3) ON CONFLICT (run_id) DO UPDATE SET hold_id = $2, reason = $3',
      [runId, holdId, reason],
    );
  }

  /** Gives the runs that now show the new reason. */
  async rewordWaits(tx: Transaction, holdId: string, reason: string): Promise<RunRow[]> {
    await tx.query('UPDATE hold_waits SET reason = $2 WHERE hold_id = $1', [holdId, reason]);
    return tx.query(
      `UPDATE runs SET waiting_for = ${WHAT_IT_AWAITS}, version = version + 1
       WHERE id IN (SELECT run_id FROM hold_waits WHERE hold_id = $1) AND status = 'waiting' AND runner_id IS NULL
       RETURNING ${RUN_COLUMNS}`,
      [holdId],
    );
  }

  /** Ends the longest wait for a hold, and gives its run. */
  async takeFirstWait(tx: Transaction, holdId: string): Promise<string | undefined> {
    const [row] = await tx.query<{ runId: string }>(
      `DELETE FROM hold_waits WHERE run_id = (SELECT run_id FROM hold_waits WHERE hold_id = $1 ORDER BY since LIMIT 1)
       RETURNING run_id`,
      [holdId],
    );
    return row?.runId;
  }

  /** Ends some of the waits whose hold is gone, or has waited too long for a person. Gives their runs. */
  async takeLapsedWaits(tx: Transaction, limit: number): Promise<string[]> {
    const rows = await tx.query<{ runId: string }>(
      `DELETE FROM hold_waits WHERE run_id IN (
         SELECT run_id FROM hold_waits WHERE NOT EXISTS (
           SELECT FROM holds WHERE id = hold_id AND (resumes_at IS NOT NULL OR holds.since > now() - ${PATIENCE})
         ) ORDER BY hold_id, since LIMIT $1
       ) RETURNING run_id`,
      [limit],
    );
    return rows.map(({ runId }) => runId);
  }

  async forgetRuns(tx: Transaction, runIds: string[]): Promise<void> {
    await tx.query(
      `WITH left_line AS (DELETE FROM hold_waits WHERE run_id = ANY ($1))
       UPDATE holds SET trial_run_id = NULL, trial_until = NULL WHERE seq > 0 AND trial_run_id = ANY ($1)`,
      [runIds],
    );
  }
}
