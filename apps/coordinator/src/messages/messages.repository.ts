import type { ChatMessage, Input } from '@muster/contracts';
import type { Sql, Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';

export interface MessageRow extends ChatMessage {
  seq: number;
  fromRunId: string | null;
  /** How many agents in a row have set another to work, this message included. */
  round: number;
  number: number | null;
  /** Where the person who sent it was. */
  origin: Input<'sendMessage'>['origin'] | null;
}

export type MessageDraft = Pick<MessageRow, 'projectId' | 'role' | 'sender' | 'recipient' | 'body'> &
  Partial<Pick<MessageRow, 'metadata' | 'fromRunId' | 'round' | 'origin'>>;

export function toMessage({ seq, fromRunId, round, number, origin, ...message }: MessageRow): ChatMessage {
  return message;
}

/** A run that is there to decide an approval or answer a question, or is being cancelled, is no place for a message. */
const TAKES_MAIL = `kind = 'prompt' AND NOT cancel_requested AND request->'lineage'->'decides' IS NULL
  AND request->'work'->'question' IS NULL`;

@Injectable()
export class MessagesRepository {
  async insert(tx: Transaction, draft: MessageDraft): Promise<MessageRow> {
    const { projectId, role, sender, recipient, body, metadata, fromRunId, round = 0, origin } = draft;
    const [row] = await tx.query<MessageRow>(
      `INSERT INTO messages (project_id, role, sender, recipient, body, metadata, from_run_id, round, origin)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING *`,
      [projectId, role, sender, recipient, body, metadata, fromRunId, round, origin],
    );
    return row as MessageRow;
  }

  async place(
    tx: Transaction,
    { id, round }: MessageRow,
    status: ChatMessage['status'],
    runId?: string,
  ): Promise<MessageRow> {
    const [row] = await tx.query<MessageRow>(
      `UPDATE messages SET status = $2, run_id = $3, round = $4, number = CASE WHEN $2 = 'queued' THEN nextval('mail_numbers') END
       WHERE id = $1 RETURNING *`,
      [id, status, runId, round],
    );
    return row as MessageRow;
  }

  /** The run takes on the round of the last message that is new to it. */
  take(tx: Transaction, runId: string, after: number, limit: number): Promise<MessageRow[]> {
    return tx.query(
      `WITH mail AS (SELECT * FROM messages WHERE run_id = $1 AND number > $2 ORDER BY number LIMIT $3),
       delivered AS (UPDATE messages SET status = 'delivered' WHERE id IN (SELECT id FROM mail) AND status = 'queued'),
       counted AS (
         UPDATE runs SET round = last.round
         FROM (SELECT round FROM mail WHERE status = 'queued' ORDER BY number DESC LIMIT 1) AS last WHERE id = $1
       ) SELECT * FROM mail ORDER BY number`,
      [runId, after, limit],
    );
  }

  listUnread(tx: Transaction, runIds: string[]): Promise<MessageRow[]> {
    return tx.query("SELECT * FROM messages WHERE run_id = ANY ($1) AND status = 'queued' ORDER BY number", [
      runIds,
    ]);
  }

  async findHeld(
    tx: Transaction,
    projectId: string,
    sender: string,
    recipient: string,
  ): Promise<MessageRow | undefined> {
    const [row] = await tx.query<MessageRow>(
      "SELECT * FROM messages WHERE project_id = $1 AND sender = $2 AND recipient = $3 AND status = 'held'",
      [projectId, sender, recipient],
    );
    return row;
  }

  /** The agent's run that will read soonest. One that has not begun counts only if a message woke it. */
  async findReader(tx: Transaction, projectId: string, agentId: string): Promise<string | undefined> {
    const [run] = await tx.query<{ id: string }>(
      `SELECT id FROM runs WHERE project_id = $1 AND agent_id = $2 AND finished_at IS NULL AND ${TAKES_MAIL}
         AND (started_at IS NOT NULL OR status = 'claimed' OR request->'lineage'->'wokenBy' IS NOT NULL)
       ORDER BY status IN ('claimed', 'running') DESC, seq DESC LIMIT 1`,
      [projectId, agentId],
    );
    return run?.id;
  }

  async findReaderOfTask(tx: Transaction, projectId: string, taskId: string): Promise<string | undefined> {
    const [run] = await tx.query<{ id: string }>(
      `SELECT id FROM runs WHERE task_id = $2 AND project_id = $1 AND finished_at IS NULL AND labels IS NOT NULL AND ${TAKES_MAIL}
       ORDER BY seq DESC LIMIT 1`,
      [projectId, taskId],
    );
    return run?.id;
  }

  async findLastRunOf(tx: Transaction, projectId: string, agentId: string): Promise<string | undefined> {
    const [run] = await tx.query<{ id: string }>(
      'SELECT id FROM runs WHERE project_id = $1 AND agent_id = $2 ORDER BY seq DESC LIMIT 1',
      [projectId, agentId],
    );
    return run?.id;
  }

  /** Newest first, with one row more than the limit. */
  list(
    sql: Sql,
    { projectId, recipient, agentId, cursor, limit }: Input<'listChatMessages'>,
  ): Promise<MessageRow[]> {
    return sql.query(
      `SELECT * FROM messages
       WHERE project_id = $1 AND seq < $2 AND recipient = coalesce($3, recipient)
         AND ($4::text IS NULL OR recipient = $4 OR (sender = $4 AND role = 'agent'))
       ORDER BY seq DESC LIMIT $5`,
      [projectId, cursor ?? Number.MAX_SAFE_INTEGER, recipient, agentId, limit + 1],
    );
  }
}
