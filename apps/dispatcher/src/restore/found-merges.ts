import { Database, type FoundMerge, Loops } from '@muster/platform';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { AttemptsService } from '../attempts/attempts.service';

const RETRY_MS = 2000;

/** Completes the tasks that landed after a restored backup was made, so that none is done or merged again. */
@Injectable()
export class FoundMerges implements OnApplicationBootstrap {
  private isDone = false;

  constructor(
    private readonly database: Database,
    private readonly attempts: AttemptsService,
    private readonly loops: Loops,
  ) {}

  onApplicationBootstrap(): void {
    this.loops.every(RETRY_MS, 'take in found merges', async () => {
      if (!this.isDone) await this.takeIn();
      this.isDone = true;
    });
  }

  /** All at once, so that a task which landed too is not started when its dependency completes. */
  private takeIn(): Promise<void> {
    return this.database.transaction(async (tx) => {
      const found = await tx.query<FoundMerge & { planId: string }>(
        'DELETE FROM found_merges USING tasks WHERE tasks.id = task_id RETURNING task_id, plan_id, commit, onto',
      );
      await this.attempts.deliver(
        tx,
        found.map(({ commit, onto, ...address }) => ({
          ...address,
          event: { type: 'found-merged', commit, onto },
        })),
      );
    });
  }
}
