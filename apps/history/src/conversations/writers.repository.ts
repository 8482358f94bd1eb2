import type { Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';

export interface Writer {
  sessionId: string;
  runNumber: number;
  fence: number;
}

@Injectable()
export class WritersRepository {
  /** Gives false if a later writer has the session. The row stays locked, so writers take turns. */
  async takeOver(tx: Transaction, { sessionId, runNumber, fence }: Writer): Promise<boolean> {
    const rows = await tx.query(
      `INSERT INTO session_writers AS writer (session_id, run_number, fence) VALUES ($1, $2, $3)
       ON CONFLICT (session_id) DO UPDATE SET run_number = $2, fence = $3
       WHERE (writer.run_number, writer.fence) <= ($2, $3)
       RETURNING 1`,
      [sessionId, runNumber, fence],
    );
    return rows.length > 0;
  }
}
