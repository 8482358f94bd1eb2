import type { internalOperations, Lease, OutputOf } from '@muster/contracts';
import { Database } from '@muster/platform';
import { Injectable } from '@nestjs/common';

export type LeaseHolder = OutputOf<typeof internalOperations.findLeaseHolder>;

@Injectable()
export class RunnerAccessRepository {
  constructor(private readonly database: Database) {}

  /** Stores the hash unless the id has one. Gives the one that the id has now. */
  async claim(runnerId: string, hash: Buffer, mayAdopt: boolean): Promise<Buffer | null> {
    await this.database.query(
      `INSERT INTO runner_passwords VALUES ($1, $2)
       ON CONFLICT (runner_id) DO UPDATE SET hash = $2 WHERE runner_passwords.hash IS NULL AND $3`,
      [runnerId, hash, mayAdopt],
    );
    const [row] = await this.database.query<{ hash: Buffer | null }>(
      'SELECT hash FROM runner_passwords WHERE runner_id = $1',
      [runnerId],
    );
    return row?.hash ?? null;
  }

  async findHolder({ runId, fence }: Lease): Promise<LeaseHolder> {
    const [holder] = await this.database.query<NonNullable<LeaseHolder>>(
      `SELECT project_id, session_id, run_number,
              coalesce(CASE WHEN fence = $2 THEN runner_id END,
                       (SELECT runner_id FROM former_leases WHERE run_id = $1 AND fence = $2)) AS runner_id
       FROM runs WHERE id = $1`,
      [runId, fence],
    );
    return holder?.runnerId ? holder : null;
  }
}
