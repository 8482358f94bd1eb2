import type { Lease } from '@muster/contracts';
import type { Sql, Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { IS_LEASED, RUN_COLUMNS, type RunOrder, type RunRow } from '../../runs/run-row';
import { uuidsOfRun } from '../ids';

/** The fence: the claim is for the run's current lease. */
const IS_CURRENT = `(claim.fence = runs.fence AND claim.runner_id IS NOT DISTINCT FROM runs.runner_id AND finished_at IS NULL)`;
const CLAIMED =
  'SELECT FROM http_claims AS claim WHERE claim.runner_id = $1 AND run_id = runs.id AND claim.fence = runs.fence';

/** Its executor has said `session_stop`, which is when its parent is told. */
const IS_TURN_OVER = 'EXISTS (SELECT FROM http_runs WHERE id = run_id AND is_parent_told)';

/** A runner that is sent a stop kills the process within 5 s. If it does not hold the run, it says nothing. */
const STOP_SECONDS = 60;

export interface DueClaim {
  runnerId: string;
  runId: string;
  isCurrent: boolean;
  isStopping: boolean;
  isTurnOver: boolean;
  timeoutSeconds: number | null;
}

export interface HeldRun {
  runnerId: string;
  projectId: string;
  sessionUuid: string;
  /** As its runner was given it. */
  agentName: string | null;
  isStarted: boolean;
}

type ReportedRun = RunRow & { isClaimed: boolean; isToldToStop: boolean };

/** A claim is a run that a poll has carried to a runner. */
@Injectable()
export class ClaimsRepository {
  /** The first run that is leased to the runner, and that no poll has carried yet. */
  async findUnclaimed(
    tx: Transaction,
    runnerId: string,
  ): Promise<(RunRow & { request: RunOrder }) | undefined> {
    const [run] = await tx.query<RunRow & { request: RunOrder }>(
      `SELECT ${RUN_COLUMNS}, request FROM runs
       WHERE runner_id = $1 AND ${IS_LEASED} AND NOT EXISTS (${CLAIMED}) ORDER BY priority DESC, seq LIMIT 1`,
      [runnerId],
    );
    return run;
  }

  async insert(
    tx: Transaction,
    runnerId: string,
    { runId, fence }: Lease,
    pollId: string,
    seconds: number,
  ): Promise<void> {
    await tx.query(
      `INSERT INTO http_claims (runner_id, run_id, fence, poll_id, due_at) VALUES ($1, $2, $3, $4, now() + make_interval(secs => $5))
       ON CONFLICT (runner_id, run_id) DO UPDATE
       SET fence = $3, poll_id = $4, due_at = excluded.due_at, is_started = false, stop_poll_id = NULL`,
      [runnerId, runId, fence, pollId, seconds],
    );
  }

  async findReported(tx: Transaction, runnerId: string, runId: string): Promise<ReportedRun | undefined> {
    const [run] = await tx.query<ReportedRun>(
      `SELECT ${RUN_COLUMNS}, EXISTS (${CLAIMED}) AS is_claimed,
              EXISTS (${CLAIMED} AND stop_poll_id IS NOT NULL) AS is_told_to_stop
       FROM runs WHERE id BETWEEN $2 AND $3`,
      [runnerId, ...uuidsOfRun(runId)],
    );
    return run;
  }

  /** The runs that the runners of a token hold now. The one that is about to start comes first. */
  listHeldBy(sql: Sql, tokenName: string): Promise<HeldRun[]> {
    return sql.query(
      `SELECT claim.runner_id, project_id, session_id AS session_uuid, is_started,
              (SELECT agent_name FROM http_runs WHERE id = run_id)
       FROM http_runners JOIN http_claims AS claim ON claim.runner_id = http_runners.id JOIN runs ON runs.id = run_id
       WHERE owner = $1 AND ${IS_CURRENT} ORDER BY is_started, lease_expires_at DESC`,
      [tokenName],
    );
  }

  /** A claim that has lapsed is marked too, so that its process is told to stop. */
  async markStarted(tx: Transaction, runnerId: string, runId: string, leaseSeconds: number): Promise<void> {
    await tx.query(
      `WITH claim AS (UPDATE http_claims SET is_started = true WHERE runner_id = $1 AND run_id = $2 RETURNING *),
       renewed AS (
         UPDATE runs SET lease_expires_at = now() + make_interval(secs => $3)
         FROM claim WHERE runs.id = $2 AND ${IS_CURRENT} RETURNING runs.id
       ) UPDATE http_runs SET started_at = coalesce(started_at, now()) WHERE id = (SELECT id FROM renewed)`,
      [runnerId, runId, leaseSeconds],
    );
  }

  /** A claim that has not been reported as started is not renewed, so it lapses and is issued again. */
  async renew(tx: Transaction, runnerId: string, leaseSeconds: number): Promise<void> {
    await tx.query(
      `UPDATE runs SET lease_expires_at = now() + make_interval(secs => $2)
       WHERE runner_id = $1 AND ${IS_LEASED} AND EXISTS (${CLAIMED} AND is_started)`,
      [runnerId, leaseSeconds],
    );
  }

  /**
   * The runs that the runner must stop and has not been told of: those being cancelled, and those no longer its own.
   * One that is leaving must stop all that are under way, since it would leave their processes running.
   */
  async takeStops(tx: Transaction, runnerId: string, pollId: string, isLeaving: boolean): Promise<string[]> {
    const rows = await tx.query<{ runId: string }>(
      `UPDATE http_claims AS claim SET stop_poll_id = $2,
         due_at = CASE WHEN ${IS_CURRENT} AND NOT cancel_requested THEN due_at
                       ELSE now() + make_interval(secs => ${STOP_SECONDS}) END
       FROM runs WHERE claim.runner_id = $1 AND runs.id = run_id AND stop_poll_id IS NULL
         AND CASE WHEN ${IS_CURRENT} THEN cancel_requested OR ($3 AND NOT ${IS_TURN_OVER}) ELSE is_started END
       RETURNING run_id`,
      [runnerId, pollId, isLeaving],
    );
    return rows.map(({ runId }) => runId);
  }

  /** Forgets what a poll was given and did not deliver. */
  async undo(tx: Transaction, runnerId: string, pollId: string): Promise<void> {
    await tx.query('DELETE FROM http_claims WHERE runner_id = $1 AND poll_id = $2', [runnerId, pollId]);
    await tx.query('UPDATE http_claims SET stop_poll_id = NULL WHERE runner_id = $1 AND stop_poll_id = $2', [
      runnerId,
      pollId,
    ]);
  }

  lockUnclaimed(tx: Transaction, runnerId: string): Promise<RunRow[]> {
    return tx.query(
      `SELECT ${RUN_COLUMNS} FROM runs WHERE runner_id = $1 AND ${IS_LEASED} AND NOT EXISTS (${CLAIMED}) FOR UPDATE`,
      [runnerId],
    );
  }

  /** The report of a turn that is over comes within a second, or was lost. */
  async awaitReport(tx: Transaction, runnerId: string, runId: string, seconds: number): Promise<void> {
    await tx.query(
      'UPDATE http_claims SET due_at = least(due_at, now() + make_interval(secs => $3)) WHERE runner_id = $1 AND run_id = $2',
      [runnerId, runId, seconds],
    );
  }

  async listUnreported(tx: Transaction, runnerId: string): Promise<string[]> {
    const rows = await tx.query<{ runId: string }>(
      `SELECT run_id FROM http_claims AS claim JOIN runs ON runs.id = run_id
       WHERE claim.runner_id = $1 AND ${IS_CURRENT} AND ${IS_TURN_OVER}`,
      [runnerId],
    );
    return rows.map(({ runId }) => runId);
  }

  listDue(tx: Transaction, limit: number): Promise<DueClaim[]> {
    return tx.query(
      `SELECT claim.runner_id, run_id, ${IS_CURRENT} AS is_current, cancel_requested AS is_stopping,
              ${IS_TURN_OVER} AS is_turn_over, request->'timeoutSeconds' AS timeout_seconds
       FROM http_claims AS claim JOIN runs ON runs.id = run_id WHERE due_at < now() ORDER BY due_at LIMIT $1`,
      [limit],
    );
  }

  /** Keeps the claim of a run that has been ended for this long, so that a poll can carry its stop. */
  async awaitStop(tx: Transaction, runnerId: string, runId: string, seconds: number): Promise<void> {
    await tx.query(
      'UPDATE http_claims SET is_started = true, due_at = now() + make_interval(secs => $3) WHERE runner_id = $1 AND run_id = $2',
      [runnerId, runId, seconds],
    );
  }

  async remove(tx: Transaction, runnerId: string, runId: string): Promise<void> {
    await tx.query('DELETE FROM http_claims WHERE runner_id = $1 AND run_id = $2', [runnerId, runId]);
  }
}
