import { Loops, RETENTION_INTERVAL_MS, type RetentionSettings, SETTINGS } from '@muster/platform';
import { Inject, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { RetentionRepository } from './retention.repository';

const BATCH_SIZE = 5000;
const BATCHES_PER_PASS = 200;

@Injectable()
export class FeedTrimmer implements OnApplicationBootstrap {
  constructor(
    private readonly repository: RetentionRepository,
    private readonly loops: Loops,
    @Inject(SETTINGS) private readonly settings: RetentionSettings,
  ) {}

  onApplicationBootstrap(): void {
    const days = this.settings.MUSTER_FEED_DAYS;
    if (days > 0) this.loops.every(RETENTION_INTERVAL_MS, 'trim the feed', () => this.trim(days));
  }

  /** One pass. Gives how many events it deleted. */
  async trim(days: number): Promise<number> {
    let total = 0;
    for (let batch = 0; batch < BATCHES_PER_PASS; batch++) {
      const deleted = await this.repository.trimFeed(days, BATCH_SIZE);
      if (deleted === 0) break;
      total += deleted;
    }
    return total;
  }
}
