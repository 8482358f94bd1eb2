import { Database, Loops } from '@muster/platform';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { LeasesService } from '../leases/leases.service';
import { Matcher } from '../matching/matcher';
import { IS_LEASED, RUN_COLUMNS, type RunRow } from '../runs/run-row';

const RETRY_MS = 2000;

/** Queues the runs whose leases a restore has ended. The reaper would wait a whole lease, and count a loss. */
@Injectable()
export class RestoredLeases implements OnApplicationBootstrap {
  private isDone = false;

  constructor(
    private readonly database: Database,
    private readonly leases: LeasesService,
    private readonly matcher: Matcher,
    private readonly loops: Loops,
  ) {}

  onApplicationBootstrap(): void {
    this.loops.every(RETRY_MS, 'queue restored runs', async () => {
      if (!this.isDone) await this.requeue();
      this.isDone = true;
    });
  }

  private requeue(): Promise<void> {
    return this.database.transaction((tx) =>
      this.matcher.matchAfter(tx, async () => {
        const runs = await tx.query<RunRow>(
          `SELECT ${RUN_COLUMNS} FROM runs
           WHERE ${IS_LEASED} AND runner_id IS NULL AND lease_expires_at IS NOT NULL FOR UPDATE`,
        );
        await this.leases.release(tx, runs, { handedBack: true });
      }),
    );
  }
}
