import { messageOf } from '@muster/contracts';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { logFile } from '../home';
import { StackError } from '../stack-error';
import { type Child, type Command, startChild } from './child';
import { identitySchema, type StopPolicy, stopPolicySchema } from './identity';

const FIRST_DELAY_MS = 100;
const MAX_DELAY_MS = 10_000;
/** A process that lived this long was healthy, so its back-off starts anew. */
const HEALTHY_AFTER_MS = 10_000;

/** What another process needs in order to find and end one of ours. */
export const processRecordSchema = identitySchema.extend({ name: z.string(), stop: stopPolicySchema });
export type ProcessRecord = z.infer<typeof processRecordSchema>;

export interface ProcessSpec {
  name: string;
  command: Command;
  /** Done before each start. `run` carries out a command to its end, and throws if it fails. */
  prepare?: (run: (command: Command) => Promise<void>) => void | Promise<void>;
}

interface ProcessListener {
  onStart?: () => void;
  /** Called when the process ends unasked. It is then started again, unless `stop` is called. */
  onDeath: (error: StackError) => void;
}

export function restartDelayMs(deathsInARow: number): number {
  return Math.min(MAX_DELAY_MS, FIRST_DELAY_MS * 2 ** (deathsInARow - 1));
}

/** A process that is started again whenever it dies, until it is stopped. */
export class KeptProcess {
  private readonly stopping = new AbortController();
  private readonly kept: Promise<void>;
  private current?: { child: Child; stop: StopPolicy };

  constructor(
    private readonly spec: ProcessSpec,
    private readonly home: string,
    private readonly listener: ProcessListener,
  ) {
    this.kept = this.keep();
  }

  get name(): string {
    return this.spec.name;
  }

  get record(): ProcessRecord | undefined {
    const identity = this.current?.child.identity;
    return this.current && identity && { name: this.name, ...identity, stop: this.current.stop };
  }

  /** A sentence about the process, followed by the end of its log. */
  describe(what: string): string {
    const { name } = this;
    const tail = this.current?.child.tail();
    const log = tail ? ` The end of ${logFile(this.home, name)}:\n${tail.replace(/^/gm, '  ')}` : '';
    return `${name} ${what}.${log}`;
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.current?.child.stop();
    await this.kept;
  }

  private async keep(): Promise<void> {
    const { signal } = this.stopping;
    let deathsInARow = 0;
    while (!signal.aborted) {
      const startedAt = performance.now();
      const death = await this.liveOnce();
      if (signal.aborted) return;
      deathsInARow = performance.now() - startedAt > HEALTHY_AFTER_MS ? 1 : deathsInARow + 1;
      this.listener.onDeath(new StackError(death));
      await sleep(restartDelayMs(deathsInARow), undefined, { signal }).catch(() => undefined);
    }
  }

  /** Gives the cause of its end. */
  private async liveOnce(): Promise<string> {
    try {
      // Always awaited, so that `onStart` is never called from within the constructor.
      await this.spec.prepare?.(async (command) => {
        const { succeeded, how } = await this.run(command);
        if (!succeeded)
          throw new StackError(this.describe(`could not be prepared: ${command.program} ${how}`));
      });
      return this.describe((await this.run(this.spec.command)).how);
    } catch (error) {
      return error instanceof StackError ? error.message : `${this.name} failed: ${messageOf(error)}`;
    }
  }

  private run(command: Command): Child['ended'] {
    this.stopping.signal.throwIfAborted();
    const child = startChild(command, logFile(this.home, this.name));
    this.current = { child, stop: command.stop };
    try {
      this.listener.onStart?.();
    } catch (error) {
      // A process that could not be recorded could never be found again.
      return child.stop().then(() => Promise.reject(error));
    }
    return child.ended;
  }
}
