import type { RunContext } from '@muster/client/runner';
import type { AcpProfileName, SpendVerdict, Usage } from '@muster/contracts';

const LOOK_EVERY_MS = 10_000;
const REPORTS_COST: readonly AcpProfileName[] = ['claude-code', 'opencode'];

export type Stop = Extract<SpendVerdict, { reason: string }>;

/** A coding agent cannot be asked beforehand what it will use, so it is stopped at its first report over a limit. */
export class BudgetWatch {
  /** Why the agent must stop, if it must. */
  stop?: Stop;
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;
  private timer?: NodeJS.Timeout;
  private looks: Promise<void> = Promise.resolve();
  private usageSoFar: () => Usage | undefined = () => undefined;

  constructor(
    private readonly context: Pick<RunContext, 'ask' | 'secondsWorked' | 'assignment'>,
    private readonly profile: AcpProfileName,
  ) {}

  /** Looks at intervals too, for the time and for what other runs spend. */
  follow(usageSoFar: () => Usage | undefined): void {
    this.usageSoFar = usageSoFar;
    this.timer = setInterval(() => void this.look(), LOOK_EVERY_MS).unref();
  }

  async look(): Promise<Stop | undefined> {
    await this.inTurn(async () => {
      if (this.stop) return;
      await this.record();
      const nothing = {
        inputTokens: 0,
        outputTokens: 0,
        costUsd: REPORTS_COST.includes(this.profile) ? 0 : undefined,
      };
      const verdict = await this.context.ask('reserveSpend', { ...this.call('look'), ...nothing });
      if (!('reason' in verdict)) return;
      this.stop = verdict;
      this.controller.abort();
    });
    return this.stop;
  }

  close(): Promise<void> {
    clearInterval(this.timer);
    return this.inTurn(() => this.record());
  }

  private async record(): Promise<void> {
    const usage = this.usageSoFar();
    if (!usage) return;
    const { inputTokens = 0, outputTokens = 0, totalTokens = 0, costUsd } = usage;
    // Its input leaves out what came from the cache, and its total does not.
    const counts = { inputTokens: Math.max(inputTokens, totalTokens - outputTokens), outputTokens, costUsd };
    await this.context.ask('recordSpend', { ...this.call('all'), ...counts });
  }

  private call(key: string): { key: string; model: string; seconds: number } {
    return {
      key,
      model: this.context.assignment.agent?.model ?? this.profile,
      seconds: this.context.secondsWorked(),
    };
  }

  /** A request fails once the lease has ended, and the run is then stopped anyway. */
  private inTurn(action: () => Promise<void>): Promise<void> {
    return (this.looks = this.looks.then(action).catch(() => undefined));
  }
}
