import { setTimeout as sleep } from 'node:timers/promises';
import { type Connection, saveConnection } from '../connection';
import { LOOPBACK } from '../ports';
import { type Identity, ownIdentity } from '../processes/identity';
import { KeptProcess, type ProcessSpec } from '../processes/kept-process';
import { loadSecrets } from '../secrets';
import { serverEnv, serverProcesses } from '../servers';
import { requirePrograms } from '../servers/programs';
import { StackError } from '../stack-error';
import type { Lock } from './lock';
import { musterProcesses } from './muster-processes';
import type { StackOptions } from './options';
import { runnerIsOnline, servicesAreReady } from './readiness';
import { removeRecord, type StackRecord, writeRecord } from './record';
import { chooseStackPorts, rememberPorts } from './stack-ports';
import { stopInOrder } from './stop';

export const START_WAIT_SECONDS = 120;
const POLL_MS = 50;

interface Charge {
  home: string;
  lock: Lock;
  options: StackOptions;
  caller: Identity | undefined;
  log: (line: string) => void;
}

/** The processes of one stack, and the record of them on disk. */
export class SupervisedStack {
  private phase: StackRecord['phase'] = 'starting';
  private url = '';
  private processes: KeptProcess[] = [];
  private startFailure?: StackError;

  constructor(private readonly charge: Charge) {}

  /** Starts everything at once, as each part waits for what it needs. After a failure, call `stop`. */
  async start(signal: AbortSignal): Promise<void> {
    const { home, options } = this.charge;
    const programs = await requirePrograms(home);
    const secrets = loadSecrets(home);
    const ports = await chooseStackPorts(home, options);
    const connection = { url: `http://${LOOPBACK}:${ports.gateway}`, token: secrets.adminToken };
    const servers = serverEnv(ports, secrets);
    const specs = [
      ...Object.values(serverProcesses({ home, programs, ports, secrets })),
      ...musterProcesses({ home, options, port: ports.gateway, connection, servers, userEnv: process.env }),
    ];
    signal.throwIfAborted();

    this.url = connection.url;
    this.phase = 'starting';
    this.startFailure = undefined;
    const startedAt = new Date();
    this.processes = specs.map((spec) => this.keep(spec));
    await this.untilReady(connection, startedAt, signal);

    rememberPorts(home, ports);
    saveConnection(home, connection);
    this.phase = 'running';
    this.save();
  }

  outliveCaller(): void {
    this.charge.caller = undefined;
    this.save();
  }

  async stop(): Promise<void> {
    this.phase = 'stopping';
    try {
      this.save();
    } finally {
      await stopInOrder(this.processes, (kept) => kept.stop());
      this.processes = [];
      if (this.charge.lock.isHeld()) removeRecord(this.charge.home);
    }
  }

  private keep(spec: ProcessSpec): KeptProcess {
    const { home, lock, log } = this.charge;
    const kept = new KeptProcess(spec, home, {
      onStart: () => this.save(),
      onDeath: (error) => {
        log(error.message);
        if (this.phase === 'starting') this.startFailure ??= error;
        if (!lock.isHeld()) void kept.stop();
      },
    });
    return kept;
  }

  private async untilReady(connection: Connection, startedAt: Date, signal: AbortSignal): Promise<void> {
    const deadline = performance.now() + START_WAIT_SECONDS * 1000;
    const waitFor = async (what: string, isReady: () => Promise<boolean>): Promise<void> => {
      for (;;) {
        const ready = await isReady();
        if (this.startFailure) throw this.startFailure;
        if (ready) return;
        if (performance.now() > deadline) {
          const logs = this.processes.map((kept) => kept.describe('was running'));
          throw new StackError([`${what} within ${START_WAIT_SECONDS} seconds.`, ...logs].join('\n'));
        }
        await sleep(POLL_MS, undefined, { signal });
      }
    };

    await waitFor('The services did not get ready', () => servicesAreReady(connection.url));
    const { runner } = this.charge.options;
    if (!runner) return;
    await waitFor('The runner did not come online', () =>
      runnerIsOnline(connection, runner.directory, startedAt),
    );
  }

  private save(): void {
    const { home, lock, options, caller } = this.charge;
    if (!lock.isHeld() || this.processes.length === 0) return;
    const processes = this.processes.flatMap((kept) => kept.record ?? []);
    writeRecord(home, {
      supervisor: ownIdentity(),
      caller,
      phase: this.phase,
      url: this.url,
      options,
      processes,
    });
  }
}
