import type { DiscussionSummary } from '@muster/contracts';
import type { Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';

interface DiscussionCall {
  callKey: string;
  ended: DiscussionSummary | null;
}

@Injectable()
export class DiscussionCallsRepository {
  listOf(tx: Transaction, runId: string): Promise<DiscussionCall[]> {
    return tx.query('SELECT call_key, ended FROM discussion_calls WHERE run_id = $1', [runId]);
  }

  async add(tx: Transaction, runId: string, callKey: string, discussionId: string): Promise<void> {
    await tx.query('INSERT INTO discussion_calls VALUES ($1, $2, $3)', [runId, callKey, discussionId]);
  }

  /** Gives the run that started the discussion, if one did. */
  async end(tx: Transaction, ended: DiscussionSummary): Promise<string[]> {
    const rows = await tx.query<{ runId: string }>(
      'UPDATE discussion_calls SET is_open = false, ended = $2 WHERE discussion_id = $1 RETURNING run_id',
      [ended.id, ended],
    );
    return rows.map(({ runId }) => runId);
  }

  /** Gives the discussions for which these runs, or only this call, waited. */
  async close(tx: Transaction, runIds: string[], callKey?: string): Promise<string[]> {
    const rows = await tx.query<{ discussionId: string }>(
      `UPDATE discussion_calls SET is_open = false
       WHERE run_id = ANY ($1) AND is_open AND call_key = coalesce($2, call_key) RETURNING discussion_id`,
      [runIds, callKey],
    );
    return rows.map(({ discussionId }) => discussionId);
  }
}
