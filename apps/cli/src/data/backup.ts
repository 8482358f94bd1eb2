import { musterHome, postgresVersionOf, runningServers, withServersAlone } from '@muster/local-stack';
import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { CliError, EXIT } from '../support/exit';
import { print, printJson } from '../support/output';
import { adviceAfterBackup, reportOnKeys } from './keys';
import { makeBackup } from './make-backup';
import { majorVersionOf, onServerOf } from './postgres';
import { databaseUrls, interruptibly, namesDatabases, onceStarted, refuseRemoteStack } from './stack-at-hand';

export interface BackupFlags {
  force?: boolean;
  json?: boolean;
}

function requirePlaceFor(file: string, force: boolean | undefined): void {
  const refuse = (message: string): CliError => new CliError(message, EXIT.badInput);
  if (!statSync(dirname(file), { throwIfNoEntry: false })?.isDirectory())
    throw refuse(`There is no folder ${dirname(file)}. Make it first.`);
  const present = statSync(file, { throwIfNoEntry: false });
  if (present && !present.isFile()) throw refuse(`${file} is not a file. Name one, such as muster.tar.`);
  if (present && !force) throw refuse(`${file} exists. Choose another name, or add --force to replace it.`);
}

async function backUpStack(file: string, signal: AbortSignal): ReturnType<typeof makeBackup> {
  if (namesDatabases(process.env)) return makeBackup(await databaseUrls(process.env), file, signal);
  refuseRemoteStack(process.env);
  const home = musterHome();
  if (!postgresVersionOf(home))
    throw new CliError(
      `There is no data in ${home}. For a stack that runs elsewhere, set MUSTER_POSTGRES_URL.`,
    );
  const running = runningServers(home);
  if (running) return makeBackup(await databaseUrls(running), file, signal);
  return withServersAlone(home, ['postgres'], async (servers, died) => {
    await onceStarted(
      () => onServerOf(servers.MUSTER_POSTGRES_URL, majorVersionOf),
      AbortSignal.any([signal, died]),
    );
    return makeBackup(await databaseUrls(servers), file, signal);
  });
}

export async function backup(path: string, { force, json }: BackupFlags): Promise<void> {
  const file = resolve(path);
  requirePlaceFor(file, force);
  const { manifest, pausedMs } = await interruptibly((signal) => backUpStack(file, signal));
  const { version, createdAt } = manifest;
  const bytes = statSync(file).size;
  const key = reportOnKeys(manifest, process.env);
  if (json) return printJson({ file, bytes, version, createdAt, pausedMs, key });
  print(
    `Saved ${file} (${(bytes / 1e6).toFixed(1)} MB) as of ${createdAt}. Writes were paused for ${pausedMs} ms.`,
  );
  print(adviceAfterBackup(key));
}
