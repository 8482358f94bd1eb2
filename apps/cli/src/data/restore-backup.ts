import { messageOf } from '@muster/contracts';
import { type Database, databaseAt, openDatabaseNow, type ServiceDefinition } from '@muster/platform';
import { join } from 'node:path';
import { listMergeTargets } from '../host/services';
import { CliError } from '../support/exit';
import { dumpName, type Manifest } from './backup-file';
import { clearServers } from './clear-servers';
import { majorVersionOf, onServerOf, runTool } from './postgres';
import { reconcile, type Reconciliation } from './reconcile';
import { byService, type ByService, HalfSwapped } from './stack-at-hand';
import { besideOf, createEmptyDatabase, dropDatabase, swapIn } from './swap-databases';

export interface RestoreJob {
  manifest: Manifest;
  /** Holds the unpacked dumps. */
  folder: string;
  services: ByService<ServiceDefinition>;
  urls: ByService<string>;
  natsUrl: string;
  redisUrl: string;
  skipUnreachable?: boolean;
  signal: AbortSignal;
}

async function inDraft<T>(
  url: string,
  { migrations }: ServiceDefinition,
  work: (database: Database) => Promise<T>,
): Promise<T> {
  const database = await openDatabaseNow(url, migrations);
  try {
    return await work(database);
  } finally {
    await database.close();
  }
}

function requireAnswers({ unreachable }: Reconciliation): void {
  const silent = unreachable.find(({ isUnderWay }) => isUnderWay);
  if (!silent) return;
  throw new CliError(
    `Work was under way on ${silent.branch} in ${silent.url}, and git cannot say what has landed there: ${silent.reason}\n` +
      'Nothing was restored. Make the repository reachable from here, or add --skip-unreachable and accept that ' +
      'a task which landed after the backup is done again.',
  );
}

async function prepareDrafts(job: RestoreJob, drafts: ByService<string>): Promise<Reconciliation> {
  const { manifest, folder, services, signal } = job;
  await byService(async (service) => {
    const url = drafts[service];
    await createEmptyDatabase(url);
    const args = ['--single-transaction', join(folder, dumpName(service))];
    await runTool('pg_restore', { url, version: await onServerOf(url, majorVersionOf), args, signal });
  });
  const targets = await inDraft(drafts.dispatcher, services.dispatcher, listMergeTargets);
  const git = await reconcile(targets, signal);
  if (!job.skipUnreachable) requireAnswers(git);

  const restoration = { backedUpAt: manifest.createdAt, restoredAt: new Date(), merges: git.found };
  await byService((service) =>
    inDraft(drafts[service], services[service], (database) =>
      database.transaction(async (tx) => services[service].afterRestore?.(tx, restoration)),
    ),
  );
  return git;
}

/** All that can fail is done on databases of other names. The present ones go only once those have taken their place. */
export async function restoreBackup(job: RestoreJob): Promise<Reconciliation> {
  const { urls, signal } = job;
  const stamp = Math.floor(Date.now() / 1000);
  const drafts = await byService((service) => besideOf(urls[service], 'restoring'));
  const aside = await byService((service) => besideOf(urls[service], `replaced_${stamp}`));
  // What cannot be dropped now only takes room.
  const drop = (databases: ByService<string>): Promise<unknown> =>
    Promise.allSettled(Object.values(databases).map(dropDatabase));
  try {
    const git = await prepareDrafts(job, drafts);
    await clearServers(job.natsUrl, job.redisUrl);
    signal.throwIfAborted();
    await swapIn(urls, drafts, aside).catch((error: unknown) => {
      const places = new Set(Object.values(urls).map((url) => databaseAt(url, '')));
      if (places.size === 1) throw error;
      throw new HalfSwapped(
        `${messageOf(error)} Some of the databases may have been replaced, and their former data is then in …_replaced_${stamp}. Start no service, and restore again.`,
      );
    });
    await drop(aside);
    return git;
  } catch (error) {
    await drop(drafts);
    throw error;
  }
}
