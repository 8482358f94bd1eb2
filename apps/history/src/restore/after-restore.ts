import type { MusterEvent } from '@muster/contracts';
import { counterAfter, type Restoration, type Transaction } from '@muster/platform';
import { randomUUID } from 'node:crypto';

/** The feed goes on past every number that a client can have seen, so the next event of each client is this one. */
export async function afterRestore(tx: Transaction, restoration: Restoration): Promise<void> {
  const { backedUpAt, restoredAt } = restoration;
  const at = restoredAt.toISOString();
  const event: MusterEvent = { id: randomUUID(), type: 'stack.restored', at, data: { backedUpAt } };
  await tx.query('INSERT INTO feed (seq, event) SELECT greatest(max(seq) + 1, $1), $2 FROM feed', [
    counterAfter(restoration, 1),
    JSON.stringify(event),
  ]);
}
