/**
 * After an outage or a jump of the clock, runners have had no chance to renew. So nothing may expire until the
 * coordinator has watched, without a break, for one whole lease.
 */
export class OutageGrace {
  private watchingSince?: number;
  private lastSeen = 0;

  constructor(
    private readonly leaseMs: number,
    /** A longer time between two looks is a break. */
    private readonly maxGapMs: number,
  ) {}

  interrupt(): void {
    this.watchingSince = undefined;
  }

  /** Call at each look, with the clock by which leases expire. */
  mayExpireAt(now: number): boolean {
    const gap = now - this.lastSeen;
    if (gap < 0 || gap > this.maxGapMs) this.interrupt();
    this.lastSeen = now;
    this.watchingSince ??= now;
    return now - this.watchingSince >= this.leaseMs;
  }
}
