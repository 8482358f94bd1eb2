import { Database, KeySource, type Sealed, type Sql, type Transaction } from '@muster/platform';
import { MusterError } from '@muster/contracts';
import { Injectable } from '@nestjs/common';
import { randomBytes } from 'node:crypto';

/** Held by whoever seals, so that nothing is stored under an old key while a rotation passes by. */
const SEALING_LOCK = 'secrets';

/** `id` is that of the trigger or the webhook. */
interface Owner {
  id: string;
  type: 'signing secret' | 'URL';
}

/** In the form of Standard Webhooks. Any other sender takes it as plain text. */
export function newSigningSecret(): string {
  return `whsec_${randomBytes(32).toString('base64')}`;
}

/** The secrets of triggers and webhooks, encrypted under the stack's key. */
@Injectable()
export class Secrets {
  constructor(
    private readonly database: Database,
    private readonly keys: KeySource,
  ) {}

  async save(tx: Transaction, owner: Owner, secret: string): Promise<void> {
    await tx.lock(SEALING_LOCK);
    await this.write(tx, owner, (await this.keys.load()).seal(owner, secret));
  }

  async find(sql: Sql, owner: Owner): Promise<string | undefined> {
    // The second try is for a rotation that ends between reading the row and reading the keys.
    for (let tries = 0; tries < 2; tries++) {
      const [row] = await sql.query<Sealed>(
        'SELECT key_id, sealed FROM secrets WHERE id = $1 AND type = $2',
        [owner.id, owner.type],
      );
      if (!row) return undefined;
      const opened = (await this.keys.load()).open({ ...owner, ...row });
      if ('secret' in opened) return opened.secret;
    }
    const message = `None of the scheduler's keys opens its ${owner.type}. Restore the key, or set it up again.`;
    throw new MusterError('invalid_state', message);
  }

  async remove(tx: Transaction, id: string): Promise<void> {
    await tx.lock(SEALING_LOCK);
    await tx.query('DELETE FROM secrets WHERE id = $1', [id]);
  }

  /** Stands for a secret in what is kept of a request. */
  async fingerprint(secret: string): Promise<string> {
    return (await this.keys.load()).fingerprint(secret);
  }

  reseal(): Promise<{ reencrypted: number; unreadable: number }> {
    return this.database.transaction(async (tx) => {
      await tx.lock(SEALING_LOCK);
      const report = { reencrypted: 0, unreadable: 0 };
      const rows = await tx.query<Owner & Sealed>('SELECT * FROM secrets ORDER BY id');
      if (rows.length === 0) return report;
      const keyring = await this.keys.load();
      for (const row of rows) {
        const opened = keyring.open(row);
        if ('fault' in opened) {
          report.unreadable++;
        } else if (row.keyId !== keyring.keyId) {
          await this.write(tx, row, keyring.seal(row, opened.secret));
          report.reencrypted++;
        }
      }
      return report;
    });
  }

  private async write(tx: Transaction, { id, type }: Owner, { keyId, sealed }: Sealed): Promise<void> {
    await tx.query(
      `INSERT INTO secrets (id, type, key_id, sealed) VALUES ($1, $2, $3, $4)
       ON CONFLICT (id, type) DO UPDATE SET key_id = $3, sealed = $4`,
      [id, type, keyId, sealed],
    );
  }
}
