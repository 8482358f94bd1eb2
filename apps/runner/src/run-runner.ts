import {
  claimStateFolder,
  offerOf,
  Runner,
  type RunnerLog,
  type RunnerSettings,
  Secrets,
  secretsIn,
  type StateFolder,
} from '@muster/client/runner';
import { hasErrorCode, MusterError } from '@muster/contracts';
import { setTimeout as sleep } from 'node:timers/promises';
import pino from 'pino';
import { takeCoder } from './coder';
import type { ExecutorProgram } from './exec';
import { inheritedEnvironment, openGuardedProcesses } from './processes';
import { obeySignals } from './signals';
import { openWorkshop } from './workshop';

/** What git has not finished by then, the next runner in this state folder recovers. */
const CLOSE_WORKSHOP_MS = 2000;

export interface RunRunnerOptions extends Omit<RunnerSettings, 'log' | 'signal'> {
  /** Variables of the runner's environment that its tasks get, besides the ordinary ones. */
  passEnv?: string[];
  /** What its profile runs. */
  program?: ExecutorProgram;
  /** Shared by the runners of a machine: each takes a folder in it. */
  stateDir: string;
}

function createLog({ connection }: RunRunnerOptions): RunnerLog {
  const secrets = new Secrets([connection.token, ...secretsIn(process.env)]);
  return pino(
    {
      base: { service: 'runner', pid: process.pid },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      hooks: { streamWrite: (line) => secrets.mask(line) },
    },
    pino.destination({ sync: true }),
  );
}

async function work(options: RunRunnerOptions, folder: StateFolder): Promise<void> {
  const { coder, env } = takeCoder(process.env);
  const log = createLog(options);
  const joining = new AbortController();
  let runner: Runner | undefined = undefined;

  const processes = await openGuardedProcesses(folder, inheritedEnvironment(env, options.passEnv ?? []), {
    limitSeconds: () => runner?.leaseSeconds ?? 0,
    onKilled: () => runner?.abandonWork(),
  });
  const stopListening = obeySignals(() => runner, joining);
  const workshop = openWorkshop({ ...options, processes, stateFolder: folder.path, env, coder, log });
  try {
    runner = new Runner({ ...options, log, signal: joining.signal }, folder, workshop);
    await runner.join();
    await runner.stopped;
    if (runner.refusal) throw runner.refusal;
  } catch (error) {
    if (!joining.signal.aborted) throw error;
  } finally {
    await Promise.race([workshop.close(), sleep(CLOSE_WORKSHOP_MS, undefined, { ref: false })]);
    await processes.close();
    stopListening();
  }
}

/** Runs this process as a runner, until a signal drains or stops it. */
export async function runRunner(options: RunRunnerOptions): Promise<void> {
  offerOf(options); // Refuses bad settings before anything is made.
  const folder = claimStateFolder(options.stateDir);
  try {
    await work(options, folder);
  } catch (error) {
    if (!hasErrorCode(error, 'unauthorized', 'forbidden')) throw error;
    throw new MusterError(
      error.code,
      `${options.connection.url} refused the runner's token. ${error.message}`,
    );
  } finally {
    folder.release();
  }
}
