import type {
  Assignment,
  EntryContent,
  InputOf,
  Lease,
  Outcome,
  OutputOf,
  runnerProtocol,
} from '@muster/contracts';

type Protocol = typeof runnerProtocol;
export type LeasedOperation = 'reportClone' | 'findPassedCheck' | 'recordPassedCheck' | 'recordLanding';

/** Why a run's signal was aborted: its `reason`. */
export type StopReason = 'cancelled' | 'timeout' | 'lease_lost' | 'shutdown';

/** What an executor is given for one run. */
export interface RunContext {
  readonly assignment: Assignment;
  /** The folder to work in. */
  readonly directory: string;
  /** Aborted, with a `StopReason`, when the work must stop. The executor should clean up and return. */
  readonly signal: AbortSignal;
  /**
   * Adds to the transcript. Text of any length and content is accepted. The entry is on disk when this returns;
   * the promise is slow only while the spool is full, so await it to hold back a source that is too fast.
   */
  write(entry: EntryContent): Promise<void>;
  /** Shows the run as waiting, with the reason, until `condition` settles. Its timeout does not count meanwhile. */
  waitFor<T>(reason: string, condition: () => Promise<T>): Promise<T>;
  /** Asks the coordinator under this run's lease, through any outage. Throws `stale_lease` once that has ended. */
  ask<Name extends LeasedOperation>(
    operation: Name,
    input: Omit<InputOf<Protocol[Name]>, keyof Lease>,
  ): Promise<OutputOf<Protocol[Name]>>;
}

/**
 * Carries out a run. A throw fails it with `executor_error`. Once the signal is aborted, the reason decides the
 * outcome and only the returned `result` is kept, except that a merge that has landed stays completed.
 */
export type Executor = (context: RunContext) => Promise<Outcome>;

/** An executor for which returning a summary, or nothing, is enough to complete the run. */
export type FunctionExecutor = (
  context: RunContext,
) => Outcome | string | undefined | Promise<Outcome | string | undefined> | Promise<void>;
