const MINUTE_MS = 60_000;
const MOST_KEYS = 50_000;

/** Lets each key use a minute's allowance at once, and gives it back evenly over the minute. */
export class RateLimit {
  /** When each key has its whole allowance again. The key that was used longest ago comes first. */
  private readonly restoredAt = new Map<string, number>();
  private readonly costMs: number;

  constructor(
    readonly perMinute: number,
    private readonly now: () => number = () => performance.now(),
  ) {
    this.costMs = MINUTE_MS / perMinute;
  }

  /** Whole seconds until the key may go on; 0 if it may now. */
  secondsToWait(key: string): number {
    const debtMs = (this.restoredAt.get(key) ?? 0) - this.now();
    // The microsecond absorbs the rounding of a sum of costs.
    return Math.max(0, Math.ceil((debtMs + this.costMs - MINUTE_MS - 0.001) / 1000));
  }

  /** Uses one of the key's allowance and gives 0, or gives the seconds to wait. */
  take(key: string): number {
    const wait = this.secondsToWait(key);
    if (wait > 0) return wait;
    const restoredAt = Math.max(this.restoredAt.get(key) ?? 0, this.now()) + this.costMs;
    this.restoredAt.delete(key);
    this.restoredAt.set(key, restoredAt);
    if (this.restoredAt.size > MOST_KEYS) this.restoredAt.delete(this.restoredAt.keys().next().value ?? '');
    return 0;
  }
}
