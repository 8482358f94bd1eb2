import type { RunnerInput, SpendVerdict, Usage } from '@muster/contracts';
import { setTimeout as sleep } from 'node:timers/promises';
import { ModelError } from './model-error';

const ASK_AGAIN_MS = 500;
/** Providers add some hundreds of tokens of their own, to introduce the tools and to frame the messages. */
const FRAMING_TOKENS = 600;
/** English JSON has three to four. A token is never less than a byte, so messages count one for one. */
const BYTES_PER_TOKEN_OF_TOOLS = 3;

export type Spending = Omit<RunnerInput<'recordSpend'>, 'runId' | 'fence' | 'seconds'>;

/** Where a run's spending is kept. */
export interface Ledger {
  reserve(spending: Spending): Promise<SpendVerdict>;
  record(spending: Spending): Promise<void>;
}

/** The run must wait until a budget is raised. */
export class BudgetReached extends Error {}

export interface RequestSize {
  promptBytes: number;
  toolBytes: number;
}

export interface Reservation {
  isBudgeted: boolean;
  /** Without this, all that was reserved stays spent. */
  settle(usage: Usage): Promise<void>;
}

/** Sets aside the most that each model call can use, before it is made. */
export class Meter {
  private calls = 0;
  private last?: RequestSize & { inputTokens: number };

  constructor(
    private readonly ledger: Ledger,
    private readonly model: string,
    private readonly highestCost: (inputTokens: number, outputTokens: number) => number | undefined,
  ) {}

  async reserve(size: RequestSize, outputTokens: number, signal: AbortSignal): Promise<Reservation> {
    const call = { key: String(++this.calls), model: this.model };
    const inputTokens = this.mostInputOf(size);
    const most = { ...call, inputTokens, outputTokens, costUsd: this.highestCost(inputTokens, outputTokens) };
    let verdict = await this.ledger.reserve(most);
    while (verdict.status === 'busy') {
      await sleep(ASK_AGAIN_MS * (0.5 + Math.random()), undefined, { signal });
      verdict = await this.ledger.reserve(most);
    }
    if (verdict.status === 'reached') throw new BudgetReached(verdict.reason);
    if (verdict.status === 'refused')
      throw new ModelError({ reason: 'unknown_price', message: verdict.reason }, { kind: 'final' });

    const settle = ({ inputTokens = 0, outputTokens = 0, costUsd }: Usage): Promise<void> => {
      this.last = inputTokens > 0 ? { ...size, inputTokens } : undefined;
      return this.ledger.record({ ...call, inputTokens, outputTokens, costUsd });
    };
    return { isBudgeted: verdict.isBudgeted, settle };
  }

  /** A conversation that has only grown costs what it did, and at most a token for each new byte. */
  private mostInputOf({ promptBytes, toolBytes }: RequestSize): number {
    const { last } = this;
    // A request for a compaction has no tools, and does not go on from the one before.
    const hasGrown = last && toolBytes > 0 && toolBytes === last.toolBytes && promptBytes >= last.promptBytes;
    const known = hasGrown
      ? last.inputTokens - last.promptBytes
      : Math.ceil(toolBytes / BYTES_PER_TOKEN_OF_TOOLS);
    return known + promptBytes + FRAMING_TOKENS;
  }
}
