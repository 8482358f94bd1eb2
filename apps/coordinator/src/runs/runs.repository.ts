import type { Agent, Input, Lease, RunRequest } from '@muster/contracts';
import { type Sql, type Transaction, uuidRange } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import type { Requirements } from '../matching/demands';
import { type Ending, IS_LEASED, RUN_COLUMNS, type RunRow } from './run-row';

/** Long enough for the dispatcher to ask for the next stage, and short enough not to idle a slot if it is down. */
const SLOT_KEPT_SECONDS = 5;

export interface NewRun {
  request: RunRequest;
  agent?: Agent;
  title: string;
  requirements: Requirements;
  queueKey: string;
}

@Injectable()
export class RunsRepository {
  /** Also frees the slots kept for these runs. Gives the ids of those that were withdrawn before they came. */
  async insert(tx: Transaction, runs: NewRun[]): Promise<string[]> {
    const withdrawn = await tx.query<{ id: string }>(
      `WITH wanted AS (
         SELECT (request->>'id')::uuid AS id, (request->>'follows')::uuid AS follows,
                (request->'labels'->>'planId')::uuid AS plan_id,
                coalesce((request->'continues')::boolean, false) AS continues, fields.*
         FROM jsonb_to_recordset($1) AS fields (request jsonb, agent jsonb, title text, requirements jsonb, "queueKey" text)
       ), inserted AS (
         INSERT INTO runs (id, project_id, kind, title, request, agent, agent_id, labels, plan_id, task_id, requirements,
                           queue_key, priority, continues, is_held, takes_slot, keeps_slot, preferred_runner_id)
         SELECT id, request->>'projectId', request->'work'->>'kind', title, request, agent, request->'work'->>'agentId',
                request->'labels', plan_id, (request->'labels'->>'taskId')::uuid, requirements, "queueKey",
                (request->'priority')::integer, continues,
                NOT continues AND EXISTS (SELECT FROM plan_holds WHERE plan_id = wanted.plan_id AND is_held),
                (requirements->'takesSlot')::boolean, coalesce((request->'keepsSlot')::boolean, false),
                (SELECT runner_id FROM runs WHERE id = wanted.follows)
         FROM wanted ON CONFLICT (id) DO NOTHING
       ), handed_over AS (
         UPDATE runs SET slot_kept_until = NULL WHERE id = ANY ($2) AND slot_kept_until IS NOT NULL
       )
       DELETE FROM withdrawn_runs WHERE id IN (SELECT id FROM wanted) RETURNING id`,
      [JSON.stringify(runs), runs.flatMap(({ request }) => request.follows ?? [])],
    );
    return withdrawn.map(({ id }) => id);
  }

  async find(sql: Sql, projectId: string, runId: string): Promise<RunRow | undefined> {
    const [row] = await sql.query<RunRow>(
      `SELECT ${RUN_COLUMNS} FROM runs WHERE id = $1 AND project_id = $2`,
      [runId, projectId],
    );
    return row;
  }

  /** Newest first, with one row more than the limit. */
  search(sql: Sql, filter: Input<'searchRuns'>): Promise<RunRow[]> {
    const { projectId, status, agentId, planId, taskId, idPrefix, cursor, limit } = filter;
    return sql.query(
      `SELECT ${RUN_COLUMNS} FROM runs
       WHERE ($1::text IS NULL OR project_id = $1) AND ($2::text IS NULL OR status = $2)
         AND ($3::text IS NULL OR agent_id = $3) AND ($4::uuid IS NULL OR plan_id = $4)
         AND ($5::uuid IS NULL OR task_id = $5) AND ($6::uuid IS NULL OR id BETWEEN $6 AND $7)
         AND ($8::bigint IS NULL OR seq < $8)
       ORDER BY seq DESC LIMIT $9`,
      [projectId, status, agentId, planId, taskId, ...uuidRange(idPrefix), cursor, limit + 1],
    );
  }

  /** Marks unfinished runs for cancelling. A merge that has recorded its commit is past that. */
  requestCancel(tx: Transaction, runIds: string[]): Promise<(Lease & { runnerId: string | null })[]> {
    return tx.query(
      `UPDATE runs SET cancel_requested = true
       WHERE id = ANY ($1) AND (status = 'pending' OR ${IS_LEASED}) AND landing IS NULL
       RETURNING id AS run_id, fence, runner_id`,
      [runIds],
    );
  }

  async rememberWithdrawn(tx: Transaction, runIds: string[]): Promise<void> {
    await tx.query(
      `INSERT INTO withdrawn_runs SELECT id FROM unnest($1::uuid[]) AS withdrawn (id)
       WHERE NOT EXISTS (SELECT FROM runs WHERE id = withdrawn.id) ON CONFLICT DO NOTHING`,
      [runIds],
    );
  }

  finish(tx: Transaction, endings: Ending[]): Promise<RunRow[]> {
    return tx.query(
      `UPDATE runs SET status = outcome->>'status', result = outcome->'result', failure = outcome->'failure',
                       finished_at = now(), lease_expires_at = NULL, waiting_for = NULL, version = version + 1,
                       slot_kept_until = CASE WHEN keeps_slot AND outcome->>'status' = 'completed'
                                              THEN now() + make_interval(secs => $3) END
       FROM unnest($1::uuid[], $2::jsonb[]) AS ending (run_id, outcome)
       WHERE id = run_id AND finished_at IS NULL RETURNING ${RUN_COLUMNS}`,
      [
        endings.map(({ runId }) => runId),
        endings.map(({ outcome }) => JSON.stringify(outcome)),
        SLOT_KEPT_SECONDS,
      ],
    );
  }

  /** Holds or frees the pending runs of a plan, unless a newer word on that plan has been applied. */
  async setPlanHold(tx: Transaction, planId: string, isHeld: boolean, version: number): Promise<void> {
    await tx.query(
      `WITH applied AS (
         INSERT INTO plan_holds VALUES ($1, $2, $3)
         ON CONFLICT (plan_id) DO UPDATE SET is_held = $2, version = $3 WHERE plan_holds.version < $3 RETURNING 1
       )
       UPDATE runs SET is_held = $2
       WHERE plan_id = $1 AND status = 'pending' AND NOT continues AND is_held <> $2 AND EXISTS (SELECT FROM applied)`,
      [planId, isHeld, version],
    );
  }

  async freeLapsedSlots(tx: Transaction): Promise<void> {
    await tx.query('UPDATE runs SET slot_kept_until = NULL WHERE slot_kept_until <= now()');
  }
}
