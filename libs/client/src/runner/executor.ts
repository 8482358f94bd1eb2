import type {
  Assignment,
  EntryContent,
  InputOf,
  Lease,
  LeasedOperation,
  Outcome,
  OutputOf,
  runnerProtocol,
} from '@muster/contracts';
import type { Freeze } from './freeze';

type Protocol = typeof runnerProtocol;

/** Why a run's signal was aborted: its `reason`. */
export type StopReason = 'cancelled' | 'timeout' | 'lease_lost' | 'shutdown';

/** The working files of a run in a repository, which can follow its conversation to another machine. */
export interface Checkpoints {
  /** Commits and pushes the files as they are now, and gives the commit. The same one again if nothing changed. */
  save(): Promise<string>;
  /** Makes the files what they were at that commit. Call it before any work. */
  restore(commit: string): Promise<void>;
  /** Applies a sub-agent's changes to the files. On a conflict it changes nothing, and says what conflicts. */
  absorb(change: { commit: string; baseCommit: string }): Promise<{ conflict?: string }>;
}

/** What an executor is given for one run. */
export interface RunContext {
  readonly assignment: Assignment;
  /** The folder to work in. `openHomeFolder` gives the agent's own, inside it. */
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
  /** Calls `listener` when there may be a message to read, or an answer to a request. Gives the way to stop listening. */
  onNotify(listener: () => void): () => void;
  /** While it is frozen, start nothing new. The timeout does not count then. It thaws when `signal` is aborted. */
  readonly freeze: Omit<Freeze, 'set'>;
  /** For how long a prompt has been worked on under this lease, to the second. Waits and pauses are left out. */
  secondsWorked(): number;
  /** Only in a repository. */
  readonly checkpoints?: Checkpoints;
  /** Only for a question. Given the agent's last message, it says what to tell the agent if that will not do. */
  objectTo?(lastMessage: string): string | undefined;
  /** The gateway's MCP endpoint, which takes `assignment.session.token`. */
  readonly mcpUrl: string;
  /**
   * Asks to be warned of the timeout: the returned signal is aborted when it is reached, and `signal` only 30 s later.
   * Either way the run is then paused rather than failed.
   */
  warnOfTimeout(): AbortSignal;
  /** Replaces the secrets that the runner knows, and from now on `more` too, with `***`. */
  mask(text: string, more?: readonly string[]): string;
  /** Asks the stack under this run's lease, through any outage. Throws `stale_lease` once that has ended. */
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
