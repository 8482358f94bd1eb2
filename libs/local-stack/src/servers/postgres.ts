import { chownSync, existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { LOOPBACK } from '../ports';
import type { Command } from '../processes/child';
import type { ProcessSpec } from '../processes/kept-process';
import { accessTo } from './postgres-access';
import type { ServerSettings } from './settings';

export const POSTGRES_USER = 'muster';

export function postgresProcess({ home, programs, ports, secrets }: ServerSettings): ProcessSpec {
  const folder = join(home, 'postgres');
  const { path, ...access } = accessTo(folder);
  // On macOS, PostgreSQL fails to start unless the locale is set.
  const common = { ...access, cwd: '/', env: { LC_ALL: 'C', TZ: 'UTC', PATH: '/usr/bin:/bin' } };

  /** Builds the cluster under another name, so that `data` is either whole or absent. */
  async function createCluster(run: (command: Command) => Promise<void>): Promise<void> {
    const draft = join(folder, 'draft');
    const passwordFile = join(folder, 'password');
    for (const leftover of [draft, passwordFile])
      rmSync(leftover, { recursive: true, force: true, maxRetries: 10 });
    writeFileSync(passwordFile, secrets.postgres, { mode: 0o600, flag: 'wx' });
    try {
      if (access.account) chownSync(passwordFile, access.account.uid, access.account.gid);
      await run({
        ...common,
        program: join(dirname(programs.postgres), 'initdb'),
        args: [
          `--pgdata=${path}/draft`,
          `--username=${POSTGRES_USER}`,
          `--pwfile=${path}/password`,
          '--auth=scram-sha-256',
          '--encoding=UTF8',
          '--no-locale',
          '--no-instructions',
        ],
        stop: { signal: 'SIGTERM', graceMs: 10_000 },
      });
    } finally {
      rmSync(passwordFile, { force: true });
    }
    renameSync(draft, join(folder, 'data'));
  }

  const settings = {
    listen_addresses: LOOPBACK,
    port: ports.postgres,
    unix_socket_directories: '',
    max_connections: 200,
  };
  return {
    name: 'postgres',
    command: {
      ...common,
      program: programs.postgres,
      args: ['-D', `${path}/data`, ...Object.entries(settings).flatMap((pair) => ['-c', pair.join('=')])],
      // SIGINT is the fast shutdown; SIGTERM would wait for every client.
      stop: { signal: 'SIGINT', graceMs: 20_000 },
    },
    async prepare(run) {
      if (!existsSync(join(folder, 'data'))) await createCluster(run);
      // The last server is known to be gone, but PostgreSQL would take a zombie or a reused pid for it.
      // Its shared memory still keeps a second server away from data that is in use.
      rmSync(join(folder, 'data', 'postmaster.pid'), { force: true });
    },
  };
}
