import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, fstatSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Connection, saveConnection, savedConnection } from '../connection';
import { logFile } from '../home';
import { logTail, openLog } from '../logs';
import { loadSecrets } from '../secrets';
import { StackError } from '../stack-error';
import { lockHolder } from './lock';
import { KEEP_UP, type StartReport, SUPERVISE_COMMAND } from './messages';
import { musterCommand } from './muster-processes';
import type { StackOptions } from './options';
import { servicesAreReady } from './readiness';
import { stackStatus } from './status';
import { cleanUp } from './stop';
import { START_WAIT_SECONDS } from './supervised-stack';

const POLL_MS = 100;

/** A supervisor that this process started. Its stack ends with this process, unless `keepUp` is called. */
export class OwnSupervisor {
  private readonly exited: Promise<number | null>;

  constructor(private readonly child: ChildProcess) {
    this.exited = new Promise((resolve) => child.once('exit', resolve));
    child.unref();
    child.channel?.unref();
  }

  /** Returns once the supervisor has agreed, which it does by hanging up. */
  async keepUp(): Promise<void> {
    if (!this.child.connected) return;
    this.child.channel?.ref();
    await new Promise((resolve) => this.child.once('disconnect', resolve).send(KEEP_UP, () => undefined));
  }

  /** Waits for the supervisor's end. True if it had stopped its stack first. */
  async ended(): Promise<boolean> {
    this.child.ref();
    return (await this.exited) === 0;
  }

  askToStop(): void {
    this.child.kill('SIGTERM');
  }
}

export interface Launch {
  connection: Connection;
  /** Undefined if another process started the stack. */
  supervisor?: OwnSupervisor;
}

/** Undefined if another supervisor was quicker. */
async function startSupervisor(home: string, options: StackOptions): Promise<OwnSupervisor | undefined> {
  const log = logFile(home, 'supervisor');
  const output = openLog(log);
  const logStart = fstatSync(output).size;
  const { program, args } = musterCommand(SUPERVISE_COMMAND, JSON.stringify(options));
  // In a session of its own, so that the terminal's Ctrl-C cannot stop the servers before the runner.
  const child = spawn(program, args, {
    cwd: '/',
    env: { ...process.env, MUSTER_HOME: home },
    detached: true,
    stdio: ['ignore', output, output, 'ipc'],
  });
  closeSync(output);

  const closed = new Promise<undefined>((resolve, reject) => {
    child.once('close', () => resolve(undefined)).on('error', reject);
  });
  const report = await Promise.race([
    new Promise<StartReport>((resolve) => child.once('message', resolve)),
    closed,
  ]);
  if (report?.outcome === 'ready') return new OwnSupervisor(child);

  await closed;
  if (report?.outcome === 'busy') return undefined;
  if (report?.outcome === 'stopped') throw new StackError('The stack was stopped while it was starting.');
  if (report?.outcome === 'failed') throw new StackError(`The stack did not start: ${report.reason}`);
  await cleanUp(home);
  throw new StackError(
    `The supervisor died while the stack was starting. See ${log}.\n${logTail(log, logStart)}`.trim(),
  );
}

/** The running stack's connection. Its file is written again if someone has deleted or changed it. */
function connectionTo(home: string, url: string): Connection {
  const saved = savedConnection(home);
  if (saved?.url === url) return saved;
  const connection = { url, token: loadSecrets(home).adminToken };
  saveConnection(home, connection);
  return connection;
}

/**
 * Returns once the home's stack is ready, and starts one if there is none. A stack that another process is
 * starting or stopping is waited for. `beforeStart` is called only if this process is about to start one.
 */
export async function launchStack(
  home: string,
  options: StackOptions,
  beforeStart: () => Promise<void>,
): Promise<Launch> {
  let supervisor: OwnSupervisor | undefined;
  let waitingSince = performance.now();
  for (;;) {
    if (!lockHolder(home)) {
      if (supervisor) throw new StackError('The stack was stopped while it was starting.');
      await beforeStart();
      supervisor = await startSupervisor(home, options);
      waitingSince = performance.now();
    }
    const { state, url } = stackStatus(home);
    if (url && state === 'running' && (supervisor || (await servicesAreReady(url)))) {
      return { connection: connectionTo(home, url), supervisor };
    }
    if (performance.now() - waitingSince > START_WAIT_SECONDS * 1000) {
      throw new StackError(
        `The stack in ${home} is ${state}, but did not get ready within ${START_WAIT_SECONDS} seconds. ` +
          `See ${logFile(home, 'supervisor')}, or run "muster down" and try again.`,
      );
    }
    await sleep(POLL_MS);
  }
}
