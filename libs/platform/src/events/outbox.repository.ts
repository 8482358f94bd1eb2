import type { EventType, MusterEvent } from '@muster/contracts';
import { Injectable } from '@nestjs/common';
import { Database, type Transaction } from '../database/database';

export interface OutboxEntry {
  seq: number;
  id: string;
  type: EventType;
}

@Injectable()
export class OutboxRepository {
  constructor(private readonly database: Database) {}

  async insert(tx: Transaction, events: MusterEvent[], texts: string[]): Promise<void> {
    await tx.query(
      'INSERT INTO outbox (id, type, event) SELECT * FROM unnest($1::uuid[], $2::text[], $3::json[])',
      [events.map(({ id }) => id), events.map(({ type }) => type), texts],
    );
  }

  listOlderThan(seconds: number, afterSeq: number, limit: number): Promise<OutboxEntry[]> {
    return this.database.query(
      `SELECT seq, id, type FROM outbox
       WHERE seq > $2 AND created_at <= now() - make_interval(secs => $1) ORDER BY seq LIMIT $3`,
      [seconds, afterSeq, limit],
    );
  }

  async read(ids: string[]): Promise<MusterEvent[]> {
    const rows = await this.database.query<{ event: MusterEvent }>(
      'SELECT event FROM outbox WHERE id = ANY ($1) ORDER BY seq',
      [ids],
    );
    return rows.map(({ event }) => event);
  }

  async remove(entries: OutboxEntry[]): Promise<void> {
    await this.database.query('DELETE FROM outbox WHERE seq = ANY ($1)', [entries.map(({ seq }) => seq)]);
  }
}
