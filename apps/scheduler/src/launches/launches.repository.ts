import type { Sql, Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import type { Launch } from './launch';

const COLUMNS = 'id, key, project_id, source, source_id, kind, round';

@Injectable()
export class LaunchesRepository {
  /** Gives the launch that has the key: this one, or an earlier one. */
  async insert(
    tx: Transaction,
    { id, key, projectId, source, sourceId, kind, round }: Launch,
  ): Promise<Launch> {
    const [launch] = await tx.query<Launch>(
      `INSERT INTO launches (${COLUMNS}) VALUES ($1, $2, $3, $4, $5, $6, $7)
       ON CONFLICT (key) DO UPDATE SET key = excluded.key RETURNING ${COLUMNS}`,
      [id, key, projectId, source, sourceId, kind, round],
    );
    return launch as Launch;
  }

  find(sql: Sql, ids: string[]): Promise<Launch[]> {
    return sql.query(`SELECT ${COLUMNS} FROM launches WHERE id = ANY ($1)`, [ids]);
  }

  /** Gives those that had not ended. */
  finish(tx: Transaction, ids: string[]): Promise<Launch[]> {
    return tx.query(
      `UPDATE launches SET finished_at = now() WHERE id = ANY ($1) AND finished_at IS NULL RETURNING ${COLUMNS}`,
      [ids],
    );
  }
}
