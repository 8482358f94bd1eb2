import { execFile } from 'node:child_process';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { readTextFile } from '../files';
import { StackError } from '../stack-error';

export const SERVERS = ['postgres', 'nats', 'redis'] as const;
export type ServerName = (typeof SERVERS)[number];

/** The path of each server's program. */
export type Programs = Record<ServerName, string>;

const OLDEST_POSTGRES = 14;
const HOMEBREW = ['/opt/homebrew', '/usr/local', '/home/linuxbrew/.linuxbrew'];

function subfolders(parent: string, prefix: string): string[] {
  const names = existsSync(parent) ? readdirSync(parent) : [];
  return names
    .filter((name) => name.startsWith(prefix))
    .sort((one, other) => other.localeCompare(one, 'en', { numeric: true }))
    .map((name) => join(parent, name));
}

/** PATH, then where package managers put servers without adding them to it, newest version first. */
function searchFolders(): string[] {
  const postgresRoots = [
    ...subfolders('/usr/lib/postgresql', ''),
    ...subfolders('/usr', 'pgsql-'),
    ...HOMEBREW.flatMap((prefix) => subfolders(join(prefix, 'opt'), 'postgresql')),
    ...subfolders('/Applications/Postgres.app/Contents/Versions', ''),
  ];
  return [
    ...(process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder)),
    ...[...HOMEBREW, '/usr'].flatMap((prefix) => [join(prefix, 'bin'), join(prefix, 'sbin')]),
    ...postgresRoots.map((root) => join(root, 'bin')),
  ];
}

function findAll(program: string, folders: string[]): string[] {
  return folders.flatMap((folder) => which.sync(join(folder, program), { nothrow: true }) ?? []);
}

export function findProgram(program: string, folders = searchFolders()): string | undefined {
  return findAll(program, folders)[0];
}

/** The major version of PostgreSQL that made this home's data. No other can read it. */
export function postgresVersionOf(home: string): number | undefined {
  return Number(readTextFile(join(home, 'postgres', 'data', 'PG_VERSION'))) || undefined;
}

async function majorVersion(postgres: string): Promise<number> {
  try {
    const { stdout } = await promisify(execFile)(postgres, ['--version'], { cwd: '/', timeout: 20_000 });
    return Number(/\(PostgreSQL\) (\d+)/.exec(stdout)?.[1] ?? 0);
  } catch {
    return 0;
  }
}

async function findPostgres(folders: string[], wanted: number | undefined): Promise<string | undefined> {
  for (const postgres of new Set(findAll('postgres', folders).map((path) => realpathSync(path)))) {
    if (!existsSync(join(dirname(postgres), 'initdb'))) continue;
    const version = await majorVersion(postgres);
    if (wanted ? version === wanted : version >= OLDEST_POSTGRES) return postgres;
  }
  return undefined;
}

/** Those of the servers that are installed, in a version that suits this home. */
export async function findPrograms(home: string, folders = searchFolders()): Promise<Partial<Programs>> {
  return {
    postgres: await findPostgres(folders, postgresVersionOf(home)),
    nats: findProgram('nats-server', folders),
    redis: findProgram('redis-server', folders) ?? findProgram('valkey-server', folders),
  };
}

export async function requirePrograms(home: string): Promise<Programs> {
  const found = await findPrograms(home);
  const { postgres, nats, redis } = found;
  if (postgres && nats && redis) return { postgres, nats, redis };
  const missing = SERVERS.filter((name) => !found[name]);
  throw new StackError(`These servers are not installed: ${missing.join(', ')}. Run "muster setup".`);
}

/** `pg_dump` or `pg_restore` of a server's own major version. Another's dumps may not load into that server. */
export async function findPostgresTool(tool: string, version: number): Promise<string> {
  for (const path of findAll(tool, searchFolders())) if ((await majorVersion(path)) === version) return path;
  throw new StackError(
    `The server is PostgreSQL ${version}, and ${tool} of that version is not installed. Install it: ` +
      `"apt install postgresql-client-${version}" or "brew install postgresql@${version}".`,
  );
}
