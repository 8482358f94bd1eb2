import { messageOf } from '@muster/contracts';
import { sleep } from '../http';
import type { RunnerLog } from './log';

const BEATS_PER_LEASE = 6;
const RETRY_MS = 250;
/** Assumed until the coordinator says. */
const DEFAULT_LEASE_SECONDS = 30;

/** Sends one heartbeat at a time, so that the coordinator hears a runner's offers in order. */
export class Heartbeats {
  leaseSeconds = DEFAULT_LEASE_SECONDS;
  private pause = new AbortController();
  private isStopped = false;
  private loop?: Promise<void>;

  /** `beat` sends one heartbeat, and gives the length of a lease. */
  constructor(
    private readonly beat: (timeoutMs: number) => Promise<number>,
    private readonly log: RunnerLog,
  ) {}

  /** Resolves with the first answer. */
  start(): Promise<void> {
    return new Promise((onAnswer) => {
      this.loop = this.beatOn(onAnswer);
    });
  }

  beatNow(): void {
    this.pause.abort();
  }

  /** Resolves once no heartbeat is on its way. */
  async stop(): Promise<void> {
    this.isStopped = true;
    this.pause.abort();
    await this.loop;
  }

  private get intervalMs(): number {
    return (this.leaseSeconds * 1000) / BEATS_PER_LEASE;
  }

  private async beatOn(onAnswer: () => void): Promise<void> {
    let isAnswered = true;
    while (!this.isStopped) {
      this.pause = new AbortController();
      try {
        this.leaseSeconds = await this.beat(2 * this.intervalMs);
        if (!isAnswered) this.log.info({}, 'The coordinator answers');
        isAnswered = true;
        onAnswer();
      } catch (error) {
        if (isAnswered) this.log.warn({ reason: messageOf(error) }, 'A heartbeat failed');
        isAnswered = false;
      }
      await sleep(Math.min(this.intervalMs, isAnswered ? Infinity : RETRY_MS), this.pause.signal);
    }
  }
}
