import { KeptProcess } from '@muster/local-stack';
import { rmSync } from 'node:fs';
import { freezeBelow, signal } from './processes';

export type ProcessSpec = ConstructorParameters<typeof KeptProcess>[0];

/** One process of the stack. Like `muster up`, it starts the process again if that dies unasked. */
export class Member {
  private kept?: KeptProcess;

  constructor(
    private readonly spec: ProcessSpec,
    private readonly logsHome: string,
    private readonly onDeath: (cause: string) => void,
  ) {}

  get name(): string {
    return this.spec.name;
  }

  get pids(): number[] {
    const pid = this.kept?.record?.pid;
    return pid === undefined ? [] : [pid];
  }

  start(): void {
    this.kept ??= new KeptProcess(this.spec, this.logsHome, {
      onDeath: ({ message }) => this.onDeath(message),
    });
  }

  async stop(): Promise<void> {
    const { kept } = this;
    this.kept = undefined;
    await kept?.stop();
  }

  /** Gives the stopped processes. */
  freeze({ withChildren }: { withChildren: boolean }): number[] {
    const { pids } = this;
    signal(pids, 'SIGSTOP');
    return withChildren ? [...pids, ...freezeBelow(pids)] : pids;
  }

  async kill(scope: { withChildren: boolean }): Promise<void> {
    signal(this.freeze(scope), 'SIGKILL');
    await this.stop();
  }

  /** For NATS and Redis, which keep their data where they run. */
  erase(): void {
    rmSync(this.spec.command.cwd, { recursive: true, force: true });
  }
}
