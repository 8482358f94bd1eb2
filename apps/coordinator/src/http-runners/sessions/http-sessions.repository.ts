import type { Caller } from '@muster/contracts';
import type { Sql, Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import type { SessionRow } from './session-row';

export type NewSession = Pick<SessionRow, 'uuid' | 'id' | 'projectId' | 'executionMode'> &
  Partial<Pick<SessionRow, 'creator' | 'parentId' | 'agentName' | 'projectDir'>>;

export type SessionChanges = Partial<
  Omit<
    SessionRow,
    | 'uuid'
    | 'id'
    | 'projectId'
    | 'creator'
    | 'holder'
    | 'executionMode'
    | 'home'
    | 'boundRunnerId'
    | 'createdAt'
  >
>;

/**
 * A token holds a session from its runner's claim until the run is taken from that runner. A runner's id can pass to
 * another token, and the session does not go with it.
 * Muster's own runners never bind, so their sessions run as soon as their runs do.
 */
const SESSIONS = `(
  SELECT uuid, id, seq, project_id, creator, parent_id, execution_mode, agent_name, project_dir,
         last_resumed_at, executor_session_id, executor_profile, hostname, home, bound_runner_id, created_at,
         CASE WHEN last.runner_id = (home->>'runnerId')::uuid THEN claimed_with END AS holder,
         CASE WHEN status = 'pending' AND last.is_at_work AND NOT EXISTS (SELECT FROM http_runners WHERE id = last.runner_id)
              THEN 'running' ELSE status END AS status
  FROM http_sessions LEFT JOIN LATERAL (
    SELECT runner_id, finished_at IS NULL AS is_at_work FROM runs
    WHERE session_id = uuid AND runner_id IS NOT NULL AND started_at IS NOT NULL ORDER BY run_number DESC LIMIT 1
  ) AS last ON true
) AS sessions`;

@Injectable()
export class HttpSessionsRepository {
  /** False if it exists. */
  async insert(tx: Transaction, session: NewSession): Promise<boolean> {
    const { uuid, id, projectId, executionMode, creator, parentId, agentName, projectDir } = session;
    const rows = await tx.query(
      `INSERT INTO http_sessions (uuid, id, project_id, execution_mode, creator, parent_id, agent_name, project_dir)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING RETURNING 1`,
      [uuid, id, projectId, executionMode, creator, parentId, agentName, projectDir],
    );
    return rows.length > 0;
  }

  async find(sql: Sql, id: string): Promise<SessionRow | undefined> {
    return (await sql.query<SessionRow>(`SELECT * FROM ${SESSIONS} WHERE id = $1`, [id]))[0];
  }

  /** Keeps the session from being removed until the transaction ends, and waits for a removal that is under way. */
  async keep(tx: Transaction, id: string): Promise<void> {
    await tx.query('SELECT FROM http_sessions WHERE id = $1 FOR KEY SHARE', [id]);
  }

  /** Waits for those that keep it. Call it before its runs are changed, since they may change those too. */
  async lockForRemoval(tx: Transaction, uuid: string): Promise<void> {
    await tx.query('SELECT FROM http_sessions WHERE uuid = $1 FOR UPDATE', [uuid]);
  }

  async findByUuid(sql: Sql, uuid: string): Promise<SessionRow | undefined> {
    return (await sql.query<SessionRow>(`SELECT * FROM ${SESSIONS} WHERE uuid = $1`, [uuid]))[0];
  }

  async listKnown(sql: Sql, uuids: string[]): Promise<string[]> {
    const rows = await sql.query<{ uuid: string }>('SELECT uuid FROM http_sessions WHERE uuid = ANY ($1)', [
      uuids,
    ]);
    return rows.map(({ uuid }) => uuid);
  }

  /** Newest first. */
  list(sql: Sql, { projects, role, name }: Caller, limit: number): Promise<SessionRow[]> {
    return sql.query(
      `SELECT * FROM ${SESSIONS}
       WHERE ($1::text[] IS NULL OR project_id = ANY ($1)) AND ($2::text IS NULL OR $2 IN (creator, holder))
       ORDER BY seq DESC LIMIT $3`,
      [projects, role === 'runner' ? name : null, limit],
    );
  }

  /** What is unset or null changes nothing. */
  async update(tx: Transaction, uuid: string, changes: SessionChanges): Promise<void> {
    await tx.query(
      `UPDATE http_sessions SET status = coalesce($2::jsonb->>'status', status), parent_id = coalesce($2->>'parentId', parent_id),
         agent_name = coalesce($2->>'agentName', agent_name), project_dir = coalesce($2->>'projectDir', project_dir),
         last_resumed_at = coalesce($2->>'lastResumedAt', last_resumed_at), hostname = coalesce($2->>'hostname', hostname),
         executor_session_id = coalesce($2->>'executorSessionId', executor_session_id),
         executor_profile = coalesce($2->>'executorProfile', executor_profile),
         bound_runner_id = CASE WHEN $2->>'executorSessionId' IS NULL THEN bound_runner_id ELSE (home->>'runnerId')::uuid END
       WHERE uuid = $1`,
      [uuid, changes],
    );
  }

  async noteHome(tx: Transaction, uuid: string, runnerId: string): Promise<void> {
    await tx.query(
      `UPDATE http_sessions SET home = jsonb_build_object('runnerId', runners.id, 'hostname', offer->'hostname',
         'projectDir', offer->'projectDir', 'executorProfile', offer->'executorProfile'),
         claimed_with = (SELECT owner FROM http_runners WHERE id = $2)
       FROM runners WHERE uuid = $1 AND runners.id = $2`,
      [uuid, runnerId],
    );
  }

  /** Whether `ancestorId` is the session itself, its parent, that one's parent, and so on. */
  async descendsFrom(sql: Sql, id: string, ancestorId: string): Promise<boolean> {
    const rows = await sql.query(
      `WITH RECURSIVE line (id) AS (
         SELECT $1::text UNION SELECT parent_id FROM line JOIN http_sessions USING (id)
       ) SELECT 1 FROM line WHERE id = $2`,
      [id, ancestorId],
    );
    return rows.length > 0;
  }

  async remove(tx: Transaction, uuid: string): Promise<{ events: number; runs: number }> {
    const [counts] = await tx.query<{ events: number; runs: number }>(
      `DELETE FROM http_sessions WHERE uuid = $1
       RETURNING (SELECT count(*) FROM http_events WHERE session_uuid = $1) AS events,
                 (SELECT count(*) FROM http_runs WHERE session_uuid = $1) AS runs`,
      [uuid],
    );
    return counts ?? { events: 0, runs: 0 };
  }
}
