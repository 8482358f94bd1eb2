import { createClient } from '@muster/client';
import { DASHBOARD_PATH } from '@muster/contracts';
import {
  cleanUp,
  DEFAULT_PORT,
  logsFolder,
  musterHome,
  type OwnSupervisor,
  stackStatus,
} from '@muster/local-stack';
import { join } from 'node:path';
import { CliError } from '../support/exit';
import { colors, print, say } from '../support/output';
import { accessNotes, networkOptions } from './network';
import { signInLink } from './open';
import { installMissingServers } from './setup';
import { DEFAULT_SLOTS, ensureStack } from './start';
import { type StackFlags, unmetFlags } from './unmet-flags';

export interface UpFlags extends StackFlags {
  detach?: boolean;
  atBoot?: boolean;
  yes?: boolean;
}

function reportAlreadyUp(url: string, flags: UpFlags): void {
  print(`Muster is already up at ${colors.cyan(url)}`);
  const { options, callerPid } = stackStatus(musterHome());
  const unmet = options ? unmetFlags(flags, options, url) : [];
  if (unmet.length > 0) say(`It runs with ${unmet.join('; ')}. To change that, run "muster down" first.`);
  if (callerPid) say(`It stops when the command that started it ends (pid ${callerPid}).`);
}

function stopOnSignals(supervisor: OwnSupervisor): void {
  // Under npm, one Ctrl-C arrives twice: from the terminal, and passed on by npm.
  let asked = false;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      if (!asked) say('Stopping…');
      asked = true;
      supervisor.askToStop();
    });
  }
}

async function stayUntilStopped(supervisor: OwnSupervisor): Promise<void> {
  say('Press Ctrl-C to stop it.');
  if (await supervisor.ended()) return say('Muster is down.');
  await cleanUp(musterHome());
  throw new CliError(`The supervisor died, so the stack was stopped. See ${logsFolder(musterHome())}.`);
}

export async function up(flags: UpFlags): Promise<void> {
  const { port = DEFAULT_PORT, slots = DEFAULT_SLOTS, split = false } = flags;
  const runner = flags.runner ? { slots, directory: process.cwd() } : undefined;
  const network = networkOptions(flags);
  const detach = flags.detach || flags.atBoot;
  if (flags.atBoot) {
    // At boot there is nobody to ask.
    await installMissingServers(flags.yes);
    await (await import('../schedules/at-boot')).startAtBoot(flags);
  }
  const { connection, supervisor } = await ensureStack({ port, runner, split, ...network }, flags.yes);
  if (!supervisor) return reportAlreadyUp(connection.url, flags);

  if (detach) await supervisor.keepUp();
  else stopOnSignals(supervisor);
  print(`Muster is up at ${colors.cyan(connection.url)}`);
  say(`Its token is in ${join(musterHome(), 'connection.json')}.`);
  for (const note of accessNotes(network, connection.url)) say(note);
  if (detach) return say('"muster open" opens its dashboard. Stop it with "muster down".');
  // Output that is not a terminal's may be kept in a log, which is no place for a way in.
  const link = process.stdout.isTTY
    ? await signInLink(createClient(connection))
    : connection.url + DASHBOARD_PATH;
  print(`The dashboard is at ${colors.cyan(link)}`);
  await stayUntilStopped(supervisor);
}
