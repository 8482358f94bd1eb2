import { SERVICES } from '@muster/contracts';
import { databaseAt } from '@muster/platform';
import pg from 'pg';
import { CliError } from '../support/exit';
import { nameIn, onServerOf } from './postgres';
import type { ByService } from './stack-at-hand';

const quoted = (url: string): string => pg.escapeIdentifier(nameIn(url));

/** Another database beside this one. PostgreSQL would cut a name after 63 bytes. */
export function besideOf(url: string, suffix: string): string {
  return databaseAt(url, encodeURIComponent(`${nameIn(url).slice(0, 62 - suffix.length)}_${suffix}`));
}

async function exists(client: pg.Client, url: string): Promise<boolean> {
  return (await client.query('SELECT FROM pg_database WHERE datname = $1', [nameIn(url)])).rowCount === 1;
}

export async function anyExists(urls: ByService<string>): Promise<boolean> {
  for (const url of Object.values(urls))
    if (await onServerOf(url, (client) => exists(client, url))) return true;
  return false;
}

export async function requireUnused(urls: ByService<string>): Promise<void> {
  for (const url of Object.values(urls)) {
    const { rowCount } = await onServerOf(url, (client) =>
      client.query('SELECT FROM pg_stat_activity WHERE datname = $1 AND usename IS NOT NULL', [nameIn(url)]),
    );
    if (rowCount)
      throw new CliError(
        `The database ${nameIn(url)} is in use. Stop the five services, and leave the servers running.`,
      );
  }
}

export async function dropDatabase(url: string): Promise<void> {
  await onServerOf(url, (client) => client.query(`DROP DATABASE IF EXISTS ${quoted(url)} WITH (FORCE)`));
}

export async function createEmptyDatabase(url: string): Promise<void> {
  await dropDatabase(url);
  await onServerOf(url, (client) => client.query(`CREATE DATABASE ${quoted(url)} TEMPLATE template0`));
}

/**
 * Puts the drafts in the place of the present databases, which get the names in `aside`. There is one transaction
 * for each server, and none commits before all have done their renaming.
 */
export async function swapIn(
  urls: ByService<string>,
  drafts: ByService<string>,
  aside: ByService<string>,
  services: readonly (keyof typeof urls)[] = SERVICES,
): Promise<void> {
  const [first] = services;
  if (!first) return;
  const sharesServer = (service: keyof typeof urls): boolean =>
    databaseAt(urls[service], '') === databaseAt(urls[first], '');
  await onServerOf(urls[first], async (client) => {
    const rename = (from: string, to: string): Promise<unknown> =>
      client.query(`ALTER DATABASE ${quoted(from)} RENAME TO ${quoted(to)}`);
    await client.query('BEGIN');
    for (const service of services.filter(sharesServer)) {
      if (await exists(client, urls[service])) await rename(urls[service], aside[service]);
      await rename(drafts[service], urls[service]);
    }
    await swapIn(
      urls,
      drafts,
      aside,
      services.filter((service) => !sharesServer(service)),
    );
    await client.query('COMMIT');
  });
}
