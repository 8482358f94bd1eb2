import type { Connection } from '@muster/client';
import {
  type Launch,
  launchStack,
  musterHome,
  type OwnSupervisor,
  type StackOptions,
  stackStatus,
  stopLocalStack,
} from '@muster/local-stack';
import { say } from '../support/output';
import { rememberRunnerEnvironment } from './runner-environment';
import { installMissingServers } from './setup';

export const DEFAULT_SLOTS = 4;

let ownSupervisor: OwnSupervisor | undefined;

/** Gives the home's stack once it is ready. One that this process starts ends with it, until `keepStackUp`. */
export async function ensureStack(options: StackOptions, yes?: boolean): Promise<Launch> {
  const home = musterHome();
  const launch = await launchStack(home, options, async () => {
    await installMissingServers(yes);
    if (stackStatus(home).state === 'orphaned')
      say('Stopping what is left of a stack whose supervisor died.');
    say(`Starting the local stack in ${home}`);
  });
  if (launch.supervisor) rememberRunnerEnvironment();
  ownSupervisor = launch.supervisor ?? ownSupervisor;
  return launch;
}

export interface StartOptions {
  /** Default: the port that this home used last, else 8765, else any free one. */
  port?: number;
  slots?: number;
  /** Install missing servers without asking. */
  yes?: boolean;
  /** The stack goes down when this process ends in any way, unless `keepStackUp` was called. */
  stopWithCaller?: boolean;
}

/** Starts the local stack in the background. `started` is false if another process had, or was just doing so. */
export async function startDetachedStack(
  options: StartOptions = {},
): Promise<Connection & { started: boolean }> {
  const { port, slots = DEFAULT_SLOTS, yes, stopWithCaller } = options;
  const runner = { slots, directory: process.cwd() };
  const { connection, supervisor } = await ensureStack({ port, runner, split: false }, yes);
  if (!stopWithCaller) await keepStackUp();
  return { ...connection, started: supervisor !== undefined };
}

/** Lets a stack that this process started outlive it. */
export async function keepStackUp(): Promise<void> {
  await ownSupervisor?.keepUp();
}

/** Returns once all of the local stack is gone. False if nothing was running. */
export function stopStack(): Promise<boolean> {
  return stopLocalStack(musterHome());
}
