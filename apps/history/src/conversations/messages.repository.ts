import type { Message, MessagePreview, NewMessage, Page, Input } from '@muster/contracts';
import { Database, toPage, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { previewOfParts } from './previews';

/** A page of whole messages ends early past this many bytes, but always has one. */
const PAGE_BYTES = 512 * 1024;
const PAGE_MESSAGES = 500;
const COLUMNS = 'id, run_id, position, step, role, details, created_at';

export interface MessageOwner {
  sessionId: string;
  runId: string;
  projectId: string;
}

type Details = Pick<Message, 'purpose' | 'model' | 'usage' | 'checkpoint'>;
type Row<Item> = Omit<Item, keyof Details> & { details: Details };

const toMessage = ({ details, ...row }: Row<Message>): Message => ({ ...row, ...details });

@Injectable()
export class MessagesRepository {
  constructor(private readonly database: Database) {}

  /** Gives the new message's id, or nothing if its position is taken. */
  async insert(tx: Transaction, owner: MessageOwner, message: NewMessage): Promise<string | undefined> {
    const { position, step, role, content, ...details } = message;
    const json = JSON.stringify(content);
    const [row] = await tx.query<{ id: string }>(
      `INSERT INTO messages
         (session_id, run_id, project_id, position, step, role, details, preview, tool_call_count, bytes, content)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
       ON CONFLICT (session_id, position) DO NOTHING RETURNING id`,
      [
        owner.sessionId,
        owner.runId,
        owner.projectId,
        position,
        step,
        role,
        JSON.stringify(details),
        previewOfParts(content),
        content.filter(({ type }) => type === 'tool-call').length,
        Buffer.byteLength(json),
        json,
      ],
    );
    return row?.id;
  }

  async readSession(
    tx: Transaction,
    sessionId: string,
    afterPosition: number,
  ): Promise<{ messages: Message[]; hasMore: boolean }> {
    const rows = await tx.query<Row<Message> | { content: null }>(
      `SELECT ${COLUMNS}, CASE WHEN sum(bytes) OVER (ORDER BY position) - bytes < $4 THEN content END AS content
       FROM messages WHERE session_id = $1 AND position > $2 ORDER BY position LIMIT $3`,
      [sessionId, afterPosition, PAGE_MESSAGES + 1, PAGE_BYTES],
    );
    const messages = rows
      .slice(0, PAGE_MESSAGES)
      .flatMap((row) => (row.content === null ? [] : [toMessage(row)]));
    return { messages, hasMore: rows.length > messages.length };
  }

  async list({
    projectId,
    runId,
    role,
    cursor,
    limit,
  }: Input<'listMessages'>): Promise<Page<MessagePreview>> {
    const rows = await this.database.query<Row<MessagePreview> & { seq: number }>(
      `SELECT position AS seq, ${COLUMNS}, preview, tool_call_count FROM messages
       WHERE run_id = $1 AND project_id = $2 AND position > $3::bigint AND ($4::text IS NULL OR role = $4)
       ORDER BY position LIMIT $5`,
      [runId, projectId, cursor ?? 0, role, limit + 1],
    );
    return toPage(rows, limit, ({ seq: _seq, details, ...row }) => ({ ...row, ...details }));
  }

  async find({ projectId, runId, messageId }: Input<'getMessage'>): Promise<Message | undefined> {
    const [row] = await this.database.query<Row<Message>>(
      `SELECT ${COLUMNS}, content FROM messages WHERE id = $1 AND run_id = $2 AND project_id = $3`,
      [messageId, runId, projectId],
    );
    return row && toMessage(row);
  }
}
