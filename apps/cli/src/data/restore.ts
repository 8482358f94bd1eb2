import { SERVICES } from '@muster/contracts';
import {
  musterHome,
  postgresVersionOf,
  SERVERS,
  stopLocalStack,
  withServersAlone,
} from '@muster/local-stack';
import { migrationNames } from '@muster/platform';
import { loadService } from '../host/services';
import { withScratchFolder } from '../repository/scratch';
import { canAsk, confirm } from '../support/ask';
import { CliError, EXIT } from '../support/exit';
import { oneLine, print, printJson, say } from '../support/output';
import { newerBackup, unpackBackup } from './backup-file';
import { adviceForRestore, reportOnKeys } from './keys';
import { majorVersionOf, onServerOf } from './postgres';
import type { Reconciliation } from './reconcile';
import { restoreBackup, type RestoreJob } from './restore-backup';
import {
  byService,
  databaseUrls,
  interruptibly,
  namesDatabases,
  onceStarted,
  refuseRemoteStack,
  requireUrl,
} from './stack-at-hand';
import { anyExists, requireUnused } from './swap-databases';

export interface RestoreFlags {
  check?: boolean;
  replace?: boolean;
  skipUnreachable?: boolean;
  json?: boolean;
}

type CheckedBackup = Omit<RestoreJob, 'urls' | 'natsUrl' | 'redisUrl'>;

async function requireLeave(
  place: string,
  { manifest }: CheckedBackup,
  { replace }: RestoreFlags,
): Promise<void> {
  const question = `Replace all data in ${place} with the backup of ${manifest.createdAt}?`;
  if (replace || (canAsk() && (await confirm(question)))) return;
  throw new CliError(
    `There is data in ${place} already, and it was left alone. Save it with "muster backup FILE" if you may need it, and add --replace.`,
    EXIT.badInput,
  );
}

async function jobAt(env: NodeJS.ProcessEnv, backup: CheckedBackup): Promise<RestoreJob> {
  return {
    ...backup,
    urls: await databaseUrls(env),
    natsUrl: requireUrl(env, 'MUSTER_NATS_URL', 'nats', 'tls'),
    redisUrl: requireUrl(env, 'MUSTER_REDIS_URL', 'redis', 'rediss'),
  };
}

async function restoreElsewhere(backup: CheckedBackup, flags: RestoreFlags): Promise<Reconciliation> {
  const job = await jobAt(process.env, backup);
  await requireUnused(job.urls);
  if (await anyExists(job.urls))
    await requireLeave(`the databases on ${new URL(job.urls.coordinator).host}`, backup, flags);
  return restoreBackup(job);
}

async function restoreLocally(backup: CheckedBackup, flags: RestoreFlags): Promise<Reconciliation> {
  refuseRemoteStack(process.env);
  const home = musterHome();
  if (postgresVersionOf(home)) await requireLeave(home, backup, flags);
  if (await stopLocalStack(home)) say('Stopped the local stack.');
  return withServersAlone(home, SERVERS, async (servers, died) => {
    await onceStarted(
      () => onServerOf(servers.MUSTER_POSTGRES_URL, majorVersionOf),
      AbortSignal.any([backup.signal, died]),
    );
    return restoreBackup(await jobAt(servers, backup));
  });
}

function printFindings({ found, missing, unreachable }: Reconciliation): void {
  for (const { key, branch, commit } of found)
    print(
      oneLine(
        `The task ${key} landed on ${branch} after the backup, as ${commit.slice(0, 12)}. It counts as completed.`,
      ),
    );
  for (const { key, branch, url, commit } of missing)
    print(
      oneLine(
        `warning: The task ${key} is on record as landed (${commit}), but ${branch} in ${url} lacks it.`,
      ),
    );
  if (missing.length > 0)
    print(
      'Later tasks would be built without that work. Bring those commits back, or cancel the plan, before you resume.',
    );
  for (const { branch, url } of unreachable)
    print(oneLine(`warning: ${branch} in ${url} could not be checked.`));
}

export async function restore(file: string, flags: RestoreFlags): Promise<void> {
  const isLocal = !namesDatabases(process.env);
  const { manifest, git } = await interruptibly((signal) =>
    withScratchFolder(async (folder) => {
      const manifest = await unpackBackup(file, folder);
      const services = await byService(loadService);
      for (const service of SERVICES) {
        const known = migrationNames(services[service].migrations);
        if (manifest.databases[service].migrations.some((name) => !known.includes(name)))
          throw newerBackup(file, manifest.version);
      }
      if (flags.check) return { manifest };
      const backup = { manifest, folder, services, signal, skipUnreachable: flags.skipUnreachable };
      return { manifest, git: await (isLocal ? restoreLocally : restoreElsewhere)(backup, flags) };
    }),
  );

  const { version, createdAt } = manifest;
  const key = reportOnKeys(manifest, process.env);
  if (flags.json) return printJson({ version, createdAt, isRestored: git !== undefined, key, git });
  const what = oneLine(`the backup of ${createdAt}, made by Muster ${version}`);
  print(git ? `Restored ${what}.` : `${file} is whole. It is ${what}.`);
  const advice = adviceForRestore(key);
  if (advice) print(`warning: ${advice}`);
  if (!git) return;
  printFindings(git);
  print('Tokens are as they were then: revoke again any that you have revoked since.');
  print(
    `${isLocal ? 'Run "muster up"' : 'Start the services'}. The fleet is paused until "muster resume --all".`,
  );
}
