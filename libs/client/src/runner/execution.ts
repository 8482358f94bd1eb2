import {
  type InputOf,
  type Lease,
  messageOf,
  type Operation,
  type Outcome,
  type OutputOf,
  runnerProtocol,
} from '@muster/contracts';
import { AwakeTimer } from './awake-timer';
import type { Executor, RunContext, StopReason } from './executor';
import { cleanOutcome, failed, outcomeAfterStop, timedOut } from './outcomes';
import type { Secrets } from './secrets';

/** How long an executor has to return once its signal is aborted. After that the run ends without it. */
const CLEAN_UP_MS = 30_000;
/** How long an executor that was warned of its timeout may go on. */
const GRACE_MS = 30_000;
/** A timer that never ends serves as a stopwatch. */
const STOPWATCH_SECONDS = 1e9;

export interface ExecutionOptions extends Pick<
  RunContext,
  'assignment' | 'directory' | 'mcpUrl' | 'write' | 'onNotify' | 'freeze'
> {
  controller: AbortController;
  secrets: Secrets;
  askUnderLease<Op extends Operation>(op: Op, input: Omit<InputOf<Op>, keyof Lease>): Promise<OutputOf<Op>>;
}

/** One call of an executor: its context, its timeout, and what its ending means. */
export class Execution {
  private timeout?: AwakeTimer;
  private stopwatch?: AwakeTimer;
  private secondsLeft?: number;
  private warning?: AbortController;
  private readonly waits: { reason: string }[] = [];
  private waitReports: Promise<unknown> = Promise.resolve();

  constructor(private readonly options: ExecutionOptions) {}

  /** Gives the outcome to report, or nothing if the run is to go back to the queue. */
  async run(executor: Executor): Promise<Outcome | undefined> {
    const { assignment, controller } = this.options;
    const { signal } = controller;
    const returned = signal.aborted ? undefined : await this.callWithinLimits(executor);
    const reason = signal.reason as StopReason | undefined;
    const isOvertime = reason ? reason === 'timeout' : returned?.status !== 'completed';
    if (this.warning?.signal.aborted && isOvertime)
      return timedOut('paused', assignment.timeoutSeconds, returned);
    if (reason) return outcomeAfterStop(reason, assignment, returned);
    return returned?.status === 'suspended' ? { ...returned, secondsLeft: this.secondsLeft } : returned;
  }

  private onTimeout(): void {
    const stop = (): void => this.options.controller.abort('timeout' satisfies StopReason);
    if (!this.warning) return stop();
    this.timeout = new AwakeTimer(GRACE_MS, stop);
    this.warning.abort('timeout' satisfies StopReason);
  }

  private async callWithinLimits(executor: Executor): Promise<Outcome | undefined> {
    const { assignment, controller, freeze } = this.options;
    if (assignment.timeoutSeconds) {
      this.timeout = new AwakeTimer(assignment.timeoutSeconds * 1000, () => this.onTimeout());
    }
    if (assignment.session) this.stopwatch = new AwakeTimer(STOPWATCH_SECONDS * 1000, () => undefined);
    freeze.onChange(() => this.setClock());
    this.setClock();
    let cleanUp: NodeJS.Timeout | undefined;
    const abandoned = new Promise<undefined>((resolve) => {
      controller.signal.addEventListener('abort', () => {
        cleanUp = setTimeout(() => resolve(undefined), CLEAN_UP_MS).unref();
      });
    });
    const returned = await Promise.race([this.call(executor), abandoned]);
    clearTimeout(cleanUp);
    this.timeout?.pause();
    this.secondsLeft = this.timeout?.secondsLeft;
    this.timeout = undefined;
    this.stopwatch?.pause();
    this.stopwatch = undefined;
    return returned;
  }

  private async call(executor: Executor): Promise<Outcome> {
    const { assignment, directory, mcpUrl, controller, write, askUnderLease, secrets, onNotify, freeze } =
      this.options;
    const context: RunContext = {
      assignment,
      directory,
      signal: controller.signal,
      mcpUrl,
      write,
      onNotify,
      freeze,
      warnOfTimeout: () => (this.warning ??= new AbortController()).signal,
      mask: (text, more = []) => {
        secrets.add(more);
        return secrets.mask(text);
      },
      secondsWorked: () => STOPWATCH_SECONDS - (this.stopwatch?.secondsLeft ?? STOPWATCH_SECONDS),
      waitFor: (reason, condition) => this.waitFor(reason, condition),
      ask: (name, input) => askUnderLease(runnerProtocol[name], input),
    };
    try {
      return cleanOutcome(await executor(context), secrets);
    } catch (error) {
      return cleanOutcome(failed('executor_error', messageOf(error)), secrets);
    }
  }

  private async waitFor<T>(reason: string, condition: () => Promise<T>): Promise<T> {
    const wait = { reason };
    this.waits.push(wait);
    this.setClock();
    this.reportWait();
    try {
      return await condition();
    } finally {
      this.waits.splice(this.waits.indexOf(wait), 1);
      this.setClock();
      this.reportWait();
    }
  }

  private setClock(): void {
    const isWorking = this.waits.length === 0 && !this.options.freeze.isFrozen;
    for (const timer of [this.timeout, this.stopwatch]) timer?.[isWorking ? 'resume' : 'pause']();
  }

  /** In order, and in the background: the work does not wait to be shown as waiting. */
  private reportWait(): void {
    const waitingFor = this.waits.at(-1)?.reason ?? null;
    this.waitReports = this.waitReports
      .then(() => this.options.askUnderLease(runnerProtocol.reportWaiting, { waitingFor }))
      .catch(() => undefined);
  }
}
