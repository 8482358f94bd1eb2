import type { MessagePart, Page, Input, ToolCall, ToolCallPreview } from '@muster/contracts';
import { Database, toPage, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import type { MessageOwner } from './messages.repository';
import { argumentsIn, previewOf } from './previews';

const COLUMNS = 'id, run_id, message_id, step, tool_name, status, duration_ms, created_at';

/** The message that a part is in. */
type Place = MessageOwner & { messageId: string; step: number };
type Part<Type> = Extract<MessagePart, { type: Type }>;

@Injectable()
export class ToolCallsRepository {
  constructor(private readonly database: Database) {}

  async begin(tx: Transaction, place: Place, { callId, toolName, input }: Part<'tool-call'>): Promise<void> {
    const { sessionId, runId, projectId, messageId, step } = place;
    await tx.query(
      `INSERT INTO tool_calls (session_id, run_id, project_id, message_id, step, call_id, tool_name, input, input_preview)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
      [sessionId, runId, projectId, messageId, step, callId, previewOf(toolName), input, previewOf(input)],
    );
  }

  /** A model may give two calls of one step the same id. The result goes to the first open one of its tool. */
  async finish(tx: Transaction, { sessionId, step }: Place, result: Part<'tool-result'>): Promise<void> {
    const { callId, toolName, status, output, durationMs } = result;
    await tx.query(
      `UPDATE tool_calls SET status = $5, output = $6, output_preview = $7, duration_ms = $8
       WHERE id = (
         SELECT id FROM tool_calls WHERE session_id = $1 AND step = $2 AND status = 'running' AND call_id = $3
         ORDER BY tool_name = $4 DESC, seq LIMIT 1
       )`,
      [sessionId, step, callId, previewOf(toolName), status, output, previewOf(output), durationMs],
    );
  }

  async list(query: Input<'listToolCalls'>): Promise<Page<ToolCallPreview>> {
    const { projectId, runId, toolName, status, cursor, limit } = query;
    const rows = await this.database.query<ToolCallPreview & { seq: number }>(
      `SELECT seq, ${COLUMNS}, input_preview, output_preview FROM tool_calls
       WHERE run_id = $1 AND project_id = $2 AND seq > $3
         AND ($4::text IS NULL OR tool_name = $4) AND ($5::text IS NULL OR status = $5)
       ORDER BY seq LIMIT $6`,
      [runId, projectId, cursor ?? 0, toolName, status, limit + 1],
    );
    return toPage(rows, limit, ({ seq: _seq, ...call }) => call);
  }

  async find({ projectId, runId, callId }: Input<'getToolCall'>): Promise<ToolCall | undefined> {
    const [row] = await this.database.query<ToolCall & { input: string }>(
      `SELECT ${COLUMNS}, input, output FROM tool_calls WHERE id = $1 AND run_id = $2 AND project_id = $3`,
      [callId, runId, projectId],
    );
    return row && { ...row, input: argumentsIn(row.input) };
  }
}
