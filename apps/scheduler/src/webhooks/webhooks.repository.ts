import type { NewWebhook, Page, Webhook } from '@muster/contracts';
import { type Sql, toPage, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';

const COLUMNS = 'id, name, target, format, events, min_severity, project_id, enabled, created_at';

@Injectable()
export class WebhooksRepository {
  /** Undefined if the name is taken. */
  async insert(tx: Transaction, webhook: NewWebhook, afterSeq: number): Promise<Webhook | undefined> {
    const { name, url, format, events, minSeverity, projectId } = webhook;
    const [row] = await tx.query<Webhook>(
      `INSERT INTO webhooks (name, target, format, events, min_severity, project_id, after_seq)
       VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (name) DO NOTHING RETURNING ${COLUMNS}`,
      [name, new URL(url).origin, format, events, minSeverity, projectId, afterSeq],
    );
    return row;
  }

  async list(sql: Sql, cursor: string | undefined, limit: number): Promise<Page<Webhook>> {
    const rows = await sql.query<Webhook & { seq: number }>(
      `SELECT seq, ${COLUMNS} FROM webhooks WHERE seq > $1 ORDER BY seq LIMIT $2`,
      [cursor ?? 0, limit + 1],
    );
    return toPage(rows, limit, ({ seq, ...webhook }) => webhook);
  }

  /** None of them can be removed until `tx` ends. */
  listListening(tx: Transaction): Promise<(Webhook & { afterSeq: number })[]> {
    return tx.query(`SELECT after_seq, ${COLUMNS} FROM webhooks WHERE enabled FOR KEY SHARE`, []);
  }

  async find(sql: Sql, name: string): Promise<Webhook | undefined> {
    return (await sql.query<Webhook>(`SELECT ${COLUMNS} FROM webhooks WHERE name = $1`, [name]))[0];
  }

  async resume(sql: Sql, id: string, afterSeq: number): Promise<void> {
    await sql.query('UPDATE webhooks SET enabled = true, after_seq = $2 WHERE id = $1 AND NOT enabled', [
      id,
      afterSeq,
    ]);
  }

  async pause(sql: Sql, id: string): Promise<void> {
    await sql.query('UPDATE webhooks SET enabled = false WHERE id = $1', [id]);
  }

  async keepQuiet(sql: Sql, id: string, seconds: number): Promise<void> {
    await sql.query(
      'UPDATE webhooks SET quiet_until = greatest(quiet_until, now() + make_interval(secs => $2)) WHERE id = $1',
      [id, seconds],
    );
  }

  async remove(tx: Transaction, id: string): Promise<void> {
    await tx.query('DELETE FROM webhooks WHERE id = $1', [id]);
  }

  async allowedRanges(sql: Sql): Promise<string[]> {
    const [row] = await sql.query<{ ranges: string[] }>(
      'SELECT ranges FROM webhook_allowlist WHERE id = true',
    );
    return row?.ranges ?? [];
  }

  async allow(sql: Sql, ranges: string[]): Promise<void> {
    await sql.query('UPDATE webhook_allowlist SET ranges = $1 WHERE id = true', [ranges]);
  }
}
