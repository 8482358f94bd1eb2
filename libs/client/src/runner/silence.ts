import type { EntryContent, Outcome } from '@muster/contracts';
import type { RunContext } from './executor';

const DEFAULT_SILENCE_SECONDS = 15 * 60;

/** Notices an agent that produces nothing, while it has no tool call in progress and neither waits nor is frozen. */
export class SilenceWatch {
  /** The run's own, watched. Its signal is also aborted when the agent has gone silent. */
  readonly context: RunContext;
  private readonly controller = new AbortController();
  private readonly seconds: number;
  private readonly openCalls = new Set<string>();
  private waits = 0;
  private isWatching = false;
  private clearTimer?: () => void;

  constructor(private readonly run: RunContext) {
    this.seconds = run.assignment.agent?.silenceTimeout ?? DEFAULT_SILENCE_SECONDS;
    this.context = {
      ...run,
      signal: AbortSignal.any([run.signal, this.controller.signal]),
      write: (entry) => {
        this.observe(entry);
        return run.write(entry);
      },
      waitFor: (reason, condition) => this.excusing(run.waitFor(reason, condition)),
    };
  }

  /** Gives the outcome of `work`, or `paused` if that was stopped for its silence. */
  async over(work: () => Promise<Outcome>): Promise<Outcome> {
    this.isWatching = true;
    this.restart();
    const { signal } = this.controller;
    const outcome = await work()
      .catch((error: unknown): Outcome => {
        if (signal.aborted) return { status: 'cancelled' };
        throw error;
      })
      .finally(() => {
        this.isWatching = false;
        this.restart();
      });
    if (!signal.aborted || outcome.status !== 'cancelled') return outcome;
    const message = `The agent produced nothing for ${this.seconds} s. Resume the run, or raise the agent's silenceTimeout.`;
    return { status: 'paused', failure: { reason: 'silent', message }, result: outcome.result };
  }

  /** For tool calls that an earlier lease announced, and this one carries out. */
  expectResultsOf(callIds: string[]): void {
    for (const id of callIds) this.openCalls.add(id);
    this.restart();
  }

  private observe({ type, tool }: EntryContent): void {
    if (type === 'note') return; // Muster's own words.
    if (type === 'prompt') this.openCalls.clear();
    if (tool) this.openCalls[type === 'tool_call' ? 'add' : 'delete'](tool.id);
    this.restart();
  }

  private async excusing<T>(wait: Promise<T>): Promise<T> {
    this.waits += 1;
    this.restart();
    return wait.finally(() => {
      this.waits -= 1;
      this.restart();
    });
  }

  private restart(): void {
    this.clearTimer?.();
    const isIdle = this.isWatching && this.waits === 0 && this.openCalls.size === 0;
    this.clearTimer = isIdle
      ? this.run.freeze.setTimer(this.seconds * 1000, () => this.controller.abort())
      : undefined;
  }
}
