import { fenceWantedRuns, firstFenceAfter, type Restoration, type Transaction } from '@muster/platform';
import { IS_LEASED } from '../runs/run-row';

/** Pauses the fleet, and ends every lease that was ever given on an unfinished run, also after the backup. */
export async function afterRestore(tx: Transaction, restoration: Restoration): Promise<void> {
  await tx.query('INSERT INTO fleet_hold VALUES (true) ON CONFLICT DO NOTHING');
  await tx.query('UPDATE runners SET is_online = false');
  // `RestoredLeases` puts these back in their queues.
  await tx.query(
    `UPDATE runs SET runner_id = NULL, token_hash = NULL, lease_expires_at = now()
     WHERE ${IS_LEASED} AND runner_id IS NOT NULL`,
  );
  await tx.query('UPDATE runs SET fence = greatest(fence + 1, $1) WHERE finished_at IS NULL', [
    firstFenceAfter(restoration),
  ]);
  // What a former holder still has to write would follow a gap, and would spoil the conversation.
  await tx.query('DELETE FROM former_leases WHERE run_id IN (SELECT id FROM runs WHERE finished_at IS NULL)');
  await fenceWantedRuns(tx, restoration);
}
