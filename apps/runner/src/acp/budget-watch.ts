import type { RunContext } from '@muster/client/runner';
import type { AcpProfileName, SpendVerdict, Usage } from '@muster/contracts';
import { awaitStored } from './await-stored';

const LOOK_EVERY_MS = 10_000;
const REPORTS_COST: readonly AcpProfileName[] = ['claude-code', 'opencode'];

export type Stop = Extract<SpendVerdict, { reason: string }>;

interface Followed {
  usageSoFar(): Usage | undefined;
  /** To interrupt it then would cancel its sub-agents, which are held to the budget themselves. */
  isWaiting(): boolean;
}

/** A coding agent cannot be asked beforehand what it will use, so it is stopped at its first report over a limit. */
export class BudgetWatch {
  /** Why the agent must stop, if it must. */
  stop?: Stop;
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;
  private timer?: NodeJS.Timeout;
  private looks: Promise<void> = Promise.resolve();
  private agent?: Followed;
  private records = 0;
  private recorded = { inputTokens: 0, outputTokens: 0, costUsd: 0 };

  constructor(
    private readonly context: RunContext,
    private readonly profile: AcpProfileName,
  ) {}

  /** Looks at intervals too, for the time and for what other runs spend. */
  follow(agent: Followed): void {
    this.agent = agent;
    this.timer = setInterval(() => void this.look(), LOOK_EVERY_MS).unref();
  }

  async look(): Promise<Stop | undefined> {
    await this.inTurn(async () => {
      if (this.stop) return;
      await this.record(false);
      if (this.agent?.isWaiting()) return;
      const nothing = {
        inputTokens: 0,
        outputTokens: 0,
        costUsd: REPORTS_COST.includes(this.profile) ? 0 : undefined,
      };
      const verdict = await this.context.ask('reserveSpend', { ...this.call(0), ...nothing });
      if (!('reason' in verdict)) return;
      this.stop = verdict;
      this.controller.abort();
    });
    return this.stop;
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await awaitStored(
      this.context,
      'The coordinator has yet to store its usage.',
      this.inTurn(() => this.record(true)),
    );
  }

  /** Its reports are running totals. Each record has what is new, so that it falls on the right day. */
  private async record(isLast: boolean): Promise<void> {
    const { inputTokens = 0, outputTokens = 0, totalTokens = 0, costUsd } = this.agent?.usageSoFar() ?? {};
    const before = this.recorded;
    // Its input leaves out what came from the cache, and its total does not.
    const now = {
      inputTokens: Math.max(inputTokens, totalTokens - outputTokens),
      outputTokens,
      costUsd: costUsd ?? 0,
    };
    const added = (name: keyof typeof now): number => Math.max(0, now[name] - before[name]);
    if (!isLast && added('inputTokens') + added('outputTokens') + added('costUsd') === 0) return;
    this.recorded = now;
    await this.context.ask('recordSpend', {
      ...this.call(++this.records),
      inputTokens: added('inputTokens'),
      outputTokens: added('outputTokens'),
      costUsd: costUsd === undefined ? undefined : added('costUsd'),
    });
  }

  private call(number: number): { key: string; model: string; seconds: number } {
    const model = this.context.assignment.agent?.model ?? this.profile;
    return { key: String(number), model, seconds: this.context.secondsWorked() };
  }

  /** A request fails once the lease has ended, and the run is then stopped anyway. */
  private inTurn(action: () => Promise<void>): Promise<void> {
    return (this.looks = this.looks.then(action).catch(() => undefined));
  }
}
