import type { Credential, CredentialType } from '@muster/contracts';
import type { Sealed, Sql } from '@muster/platform';
import { Injectable } from '@nestjs/common';

export interface CredentialRow extends Omit<Credential, 'lastUsedAt'>, Sealed {
  seq: number;
  lastUsedAt: string | null;
}

export function toCredential({ id, name, type, host, createdAt, lastUsedAt }: CredentialRow): Credential {
  return { id, name, type, host, createdAt, lastUsedAt: lastUsedAt ?? undefined };
}

const COLUMNS = 'id, seq, name, type, host, key_id, sealed, created_at, last_used_at';

@Injectable()
export class CredentialsRepository {
  async insert(sql: Sql, row: Omit<Credential, 'createdAt'> & Sealed): Promise<CredentialRow> {
    const [inserted] = await sql.query<CredentialRow>(
      `INSERT INTO credentials (id, name, type, host, key_id, sealed) VALUES ($1, $2, $3, $4, $5, $6)
       RETURNING ${COLUMNS}`,
      [row.id, row.name, row.type, row.host, row.keyId, row.sealed],
    );
    return inserted as CredentialRow;
  }

  async find(sql: Sql, id: string): Promise<CredentialRow | undefined> {
    const [row] = await sql.query<CredentialRow>(`SELECT ${COLUMNS} FROM credentials WHERE id = $1`, [id]);
    return row;
  }

  async findNewest(sql: Sql, type: CredentialType, hosts: string[]): Promise<CredentialRow | undefined> {
    const [row] = await sql.query<CredentialRow>(
      `SELECT ${COLUMNS} FROM credentials WHERE host = ANY ($1) AND type = $2 ORDER BY seq DESC LIMIT 1`,
      [hosts, type],
    );
    return row;
  }

  listAfter(sql: Sql, seq: number | string, limit: number): Promise<CredentialRow[]> {
    return sql.query(`SELECT ${COLUMNS} FROM credentials WHERE seq > $1 ORDER BY seq LIMIT $2`, [seq, limit]);
  }

  async reseal(sql: Sql, id: string, { keyId, sealed }: Sealed): Promise<void> {
    await sql.query('UPDATE credentials SET key_id = $2, sealed = $3 WHERE id = $1', [id, keyId, sealed]);
  }

  async markUsed(sql: Sql, id: string): Promise<void> {
    await sql.query('UPDATE credentials SET last_used_at = now() WHERE id = $1', [id]);
  }

  /** False if there was none. */
  async remove(sql: Sql, id: string): Promise<boolean> {
    return (await sql.query('DELETE FROM credentials WHERE id = $1 RETURNING 1', [id])).length > 0;
  }
}
