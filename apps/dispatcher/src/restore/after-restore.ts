import { fenceWantedRuns, type Restoration, type Transaction } from '@muster/platform';

export async function afterRestore(tx: Transaction, restoration: Restoration): Promise<void> {
  await tx.query(
    `INSERT INTO found_merges SELECT * FROM json_to_recordset($1) AS found ("taskId" uuid, commit text, onto text)
     ON CONFLICT DO NOTHING`,
    [JSON.stringify(restoration.merges)],
  );
  await fenceWantedRuns(tx, restoration);
}
