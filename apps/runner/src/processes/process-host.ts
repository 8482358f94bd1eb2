import type { RunContext } from '@muster/client/runner';
import type { Readable, Writable } from 'node:stream';

export interface Exit {
  /** Null when a signal ended it. */
  exitCode: number | null;
  signal: NodeJS.Signals | null;
}

export interface TaskProcess {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Settles once it has exited and what it started is gone too. Rejects if it could not be started. */
  exited: Promise<Exit>;
  /** Ends it and all that it started: SIGTERM, then SIGKILL after a grace period. */
  stop(): Promise<void>;
}

export interface ShellResult extends Exit {
  /** The tail of standard output, fit for a summary. */
  stdoutTail: string;
  /** The tail of both streams as they came, fit for a failure. */
  outputTail: string;
}

/**
 * Starts the processes of a run: in `context.directory`, with the clean task environment, each in a process
 * group that is killed when `context.signal` is aborted or the runner dies, and stopped while the run is frozen.
 */
export interface ProcessHost {
  /** `env` is added to the task environment. */
  spawn(context: RunContext, file: string, args: string[], env?: Record<string, string>): TaskProcess;
  /** Runs a command with no standard input, and writes its output to the transcript. */
  runShell(context: RunContext, command: string): Promise<ShellResult>;
}
