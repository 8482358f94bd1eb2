const TICK_MS = 1000;
/** A tick that is later than this was slept through. */
const LATENESS_MS = 1000;

/** A timer that counts in ticks, so that time for which the machine slept or the process was frozen is left out. */
export class AwakeTimer {
  private tick?: { timeout: NodeJS.Timeout; startedAt: number; lengthMs: number };

  constructor(
    private remainingMs: number,
    private readonly onElapsed: () => void,
  ) {
    this.resume();
  }

  /** As of the last tick or pause. */
  get secondsLeft(): number {
    return Math.max(0, this.remainingMs) / 1000;
  }

  pause(): void {
    if (!this.tick) return;
    const { timeout, startedAt, lengthMs } = this.tick;
    clearTimeout(timeout);
    this.tick = undefined;
    this.remainingMs -= Math.min(performance.now() - startedAt, lengthMs + LATENESS_MS);
  }

  resume(): void {
    if (this.tick) return;
    const lengthMs = Math.max(1, Math.min(TICK_MS, this.remainingMs));
    const timeout = setTimeout(() => {
      this.pause();
      if (this.remainingMs > 0) this.resume();
      else this.onElapsed();
    }, lengthMs);
    this.tick = { timeout, startedAt: performance.now(), lengthMs };
  }
}
