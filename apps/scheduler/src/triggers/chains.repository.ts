import type { Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import type { Chain } from './chains';

@Injectable()
export class ChainsRepository {
  async find(tx: Transaction, keys: string[]): Promise<Map<string, Chain>> {
    const rows = await tx.query<{ key: string; chain: Chain }>(
      'SELECT key, chain FROM trigger_chains WHERE key = ANY ($1)',
      [keys],
    );
    return new Map(rows.map(({ key, chain }) => [key, chain]));
  }

  async save(tx: Transaction, chains: Map<string, Chain>): Promise<void> {
    if (chains.size === 0) return;
    await tx.query(
      `INSERT INTO trigger_chains (key, chain) SELECT * FROM json_to_recordset($1) AS saved (key text, chain text[])
       ON CONFLICT (key) DO UPDATE SET chain = excluded.chain, saved_at = now()`,
      [JSON.stringify([...chains].map(([key, chain]) => ({ key, chain })))],
    );
  }
}
