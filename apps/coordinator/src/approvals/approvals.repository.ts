import { type Approval, APPROVAL_STATUSES, type ApprovalStatus, HUMAN, type Input } from '@muster/contracts';
import { conditions, type Sql, type Transaction, uuidRange } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { IS_FLEET_HELD } from '../runs/run-row';
import type { ApprovalDraft, ApprovalRow, WaitingCall } from './approval-row';

const COLUMNS = `id, seq, project_id, target_agent_id, requesting_agent_id, approver_agent_id, operation, operation_details,
  status, summary, urgency, run_id, plan_id, task_id, task_key, escalations, resolved_by, reason, created_at, resolved_at,
  decision_run_id`;

export interface Routing {
  status: 'pending' | 'escalated';
  approverAgentId: string;
  decisionRunId: string | null;
  escalations: Approval['escalations'];
}

export interface Resolution {
  status: Exclude<ApprovalStatus, 'pending' | 'escalated'>;
  resolvedBy: string | null;
  reason?: string;
}

/** Every write is made inside `Matcher.matchAfter`, so none races with another. */
@Injectable()
export class ApprovalsRepository {
  /** Undefined for a task's request that was withdrawn before it came. */
  async insert(tx: Transaction, { call, ...draft }: ApprovalDraft): Promise<ApprovalRow | undefined> {
    const [row] = await tx.query<ApprovalRow>(
      `WITH withdrawn AS (DELETE FROM withdrawn_approvals WHERE id = $1 RETURNING 1)
       INSERT INTO approvals (id, project_id, target_agent_id, requesting_agent_id, operation, operation_details, summary,
                              urgency, plan_id, task_id, task_key, run_id, fence, call_key, fingerprint, approver_agent_id)
       SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16
       WHERE NOT EXISTS (SELECT FROM withdrawn) ON CONFLICT (id) DO NOTHING RETURNING ${COLUMNS}`,
      [
        ...[draft.id, draft.projectId, draft.targetAgentId, draft.requestingAgentId, draft.operation],
        ...[draft.operationDetails, draft.summary, draft.urgency, draft.planId, draft.taskId, draft.taskKey],
        ...[call?.runId, call?.fence, call?.callKey, call?.fingerprint, HUMAN],
      ],
    );
    return row;
  }

  async find(sql: Sql, id: string): Promise<ApprovalRow | undefined> {
    const [row] = await sql.query<ApprovalRow>(`SELECT ${COLUMNS} FROM approvals WHERE id = $1`, [id]);
    return row;
  }

  /** The call's own request, or else one whose answer the call that made it can no longer use. */
  async claim(
    tx: Transaction,
    { fingerprint, runId, fence, callKey }: WaitingCall,
  ): Promise<ApprovalRow | undefined> {
    const [row] = await tx.query<ApprovalRow>(
      `UPDATE approvals SET run_id = $2, fence = $3, call_key = $4 WHERE id = (
         SELECT id FROM approvals, LATERAL (SELECT run_id = $2 AND call_key = $4 AS is_own) AS call
         WHERE fingerprint = $1 AND (is_own OR (used_at IS NULL AND (call_key IS NULL OR (run_id = $2 AND fence <> $3))))
         ORDER BY is_own DESC NULLS LAST, status = 'withdrawn', seq LIMIT 1
       ) RETURNING ${COLUMNS}`,
      [fingerprint, runId, fence, callKey],
    );
    return row;
  }

  async markUsed(tx: Transaction, id: string): Promise<void> {
    await tx.query('UPDATE approvals SET used_at = now() WHERE id = $1 AND used_at IS NULL', [id]);
  }

  /** Parts calls from the answers that they have not used, and gives those requests. */
  abandon(tx: Transaction, runIds: string[], callKey: string | undefined): Promise<ApprovalRow[]> {
    return tx.query(
      `UPDATE approvals SET call_key = NULL
       WHERE run_id = ANY ($1) AND used_at IS NULL AND call_key = coalesce($2, call_key) RETURNING ${COLUMNS}`,
      [runIds, callKey],
    );
  }

  async route(tx: Transaction, id: string, routing: Routing): Promise<ApprovalRow> {
    const [row] = await tx.query<ApprovalRow>(
      `UPDATE approvals SET status = $2, approver_agent_id = $3, decision_run_id = $4, escalations = $5, asked_at = now(),
                            resolved_at = NULL
       WHERE id = $1 RETURNING ${COLUMNS}`,
      [
        id,
        routing.status,
        routing.approverAgentId,
        routing.decisionRunId,
        JSON.stringify(routing.escalations),
      ],
    );
    return row as ApprovalRow;
  }

  async resolve(
    tx: Transaction,
    id: string,
    { status, resolvedBy, reason }: Resolution,
  ): Promise<ApprovalRow> {
    const [row] = await tx.query<ApprovalRow>(
      `UPDATE approvals SET status = $2, resolved_by = $3, reason = $4, resolved_at = now() WHERE id = $1 RETURNING ${COLUMNS}`,
      [id, status, resolvedBy, reason],
    );
    return row as ApprovalRow;
  }

  async rememberWithdrawn(tx: Transaction, id: string): Promise<void> {
    await tx.query('INSERT INTO withdrawn_approvals VALUES ($1) ON CONFLICT DO NOTHING', [id]);
  }

  listOpen(tx: Transaction, projectId: string): Promise<ApprovalRow[]> {
    return tx.query(`SELECT ${COLUMNS} FROM approvals WHERE project_id = $1 AND is_open ORDER BY seq`, [
      projectId,
    ]);
  }

  listLeftUndecidedBy(tx: Transaction, runIds: string[]): Promise<ApprovalRow[]> {
    return tx.query(`SELECT ${COLUMNS} FROM approvals WHERE decision_run_id = ANY ($1) AND is_open`, [
      runIds,
    ]);
  }

  /** A boss cannot answer while the fleet is paused, so its time starts again after that. */
  listOverdue(tx: Transaction, seconds: number, limit: number): Promise<ApprovalRow[]> {
    return tx.query(
      `WITH restarted AS (UPDATE approvals SET asked_at = now() WHERE is_open AND approver_agent_id <> $3 AND ${IS_FLEET_HELD})
       SELECT ${COLUMNS} FROM approvals
       WHERE is_open AND approver_agent_id <> $3 AND asked_at < now() - make_interval(secs => $1) AND NOT ${IS_FLEET_HELD}
       ORDER BY seq LIMIT $2`,
      [seconds, limit, HUMAN],
    );
  }

  /** Oldest first unless they are the closed ones, with one row more than the limit. */
  search(sql: Sql, filter: Input<'searchApprovals'>): Promise<ApprovalRow[]> {
    const { projectId, status, approver, planId, runId, idPrefix, cursor, limit } = filter;
    const isClosed = status === 'closed';
    const [lowestId, highestId] = uuidRange(idPrefix);
    const { where, parameters } = conditions({
      'project_id =': projectId,
      'is_open =': isClosed || status === 'open' ? !isClosed : undefined,
      'status =': APPROVAL_STATUSES.find((name) => name === status),
      'approver_agent_id =': approver,
      'plan_id =': planId,
      'run_id =': runId,
      'id >=': lowestId,
      'id <=': highestId,
      [isClosed ? 'seq <' : 'seq >']: cursor,
    });
    return sql.query(
      `SELECT ${COLUMNS} FROM approvals WHERE ${where} ORDER BY seq ${isClosed ? 'DESC' : 'ASC'} LIMIT $${parameters.length + 1}`,
      [...parameters, limit + 1],
    );
  }
}
