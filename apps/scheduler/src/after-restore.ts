import { fenceWantedRuns, type Restoration, type Transaction } from '@muster/platform';

/** It starts paused, so that the firings since the backup, which may well have run, are skipped. */
export async function afterRestore(tx: Transaction, restoration: Restoration): Promise<void> {
  await tx.query('UPDATE fleet SET is_paused = true, updated_at = $1', [restoration.restoredAt]);
  await fenceWantedRuns(tx, restoration);
}
