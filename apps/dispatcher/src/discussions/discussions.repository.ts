import type { DiscussionSummary, Input, Page } from '@muster/contracts';
import { conditions, type Sql, toPage, type Transaction, uuidRange } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { type DiscussionRecord, toSummary } from './discussion-record';

@Injectable()
export class DiscussionsRepository {
  async find(sql: Sql, id: string): Promise<DiscussionRecord | undefined> {
    const [row] = await sql.query<{ record: DiscussionRecord }>(
      'SELECT record FROM discussions WHERE id = $1',
      [id],
    );
    return row?.record;
  }

  /** Replicas take turns at a discussion, also before it has a row. */
  async take(tx: Transaction, id: string): Promise<DiscussionRecord | undefined> {
    await tx.lock(`discussion ${id.toLowerCase()}`);
    return this.find(tx, id);
  }

  async save(tx: Transaction, record: DiscussionRecord): Promise<void> {
    const summary = toSummary(record);
    const { id, projectId, labels, status, turns } = summary;
    await tx.query(
      `WITH noted AS (INSERT INTO discussion_turns SELECT unnest($7::uuid[]), $1::uuid ON CONFLICT DO NOTHING)
       INSERT INTO discussions (id, project_id, task_id, status, summary, record) VALUES ($1, $2, $3, $4, $5, $6)
       ON CONFLICT (id) DO UPDATE SET status = excluded.status, summary = excluded.summary, record = excluded.record`,
      [id, projectId, labels?.taskId, status, summary, record, turns.map(({ runId }) => runId)],
    );
  }

  /** Gives the id of the discussion that the run was a turn of, once. */
  async endTurn(tx: Transaction, runId: string): Promise<string | undefined> {
    const [turn] = await tx.query<{ discussionId: string }>(
      'DELETE FROM discussion_turns WHERE run_id = $1 RETURNING discussion_id',
      [runId],
    );
    return turn?.discussionId;
  }

  async rememberWithdrawn(tx: Transaction, id: string): Promise<void> {
    await tx.query('INSERT INTO withdrawn_discussions VALUES ($1) ON CONFLICT DO NOTHING', [id]);
  }

  async takeWithdrawal(tx: Transaction, id: string): Promise<boolean> {
    return (await tx.query('DELETE FROM withdrawn_discussions WHERE id = $1 RETURNING 1', [id])).length > 0;
  }

  async search(sql: Sql, filter: Input<'searchDiscussions'>): Promise<Page<DiscussionSummary>> {
    const [lowest, highest] = uuidRange(filter.idPrefix);
    const { where, parameters } = conditions({
      'project_id =': filter.projectId,
      'status =': filter.status,
      'task_id =': filter.taskId,
      'id >=': lowest,
      'id <=': highest,
      'seq <': filter.cursor,
    });
    const rows = await sql.query<{ seq: number; summary: DiscussionSummary }>(
      `SELECT seq, summary FROM discussions WHERE ${where} ORDER BY seq DESC LIMIT $${parameters.length + 1}`,
      [...parameters, filter.limit + 1],
    );
    return toPage(rows, filter.limit, ({ summary }) => summary);
  }
}
