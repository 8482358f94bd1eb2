import { findPrograms, findProgram, postgresVersionOf, type ServerName, SERVERS } from '../servers/programs';
import { StackError } from '../stack-error';
import { APT_SCRIPT } from './apt-script';

const TITLES: Record<ServerName, string> = { postgres: 'PostgreSQL', nats: 'NATS', redis: 'Redis' };
const HOMEBREW_POSTGRES = 17;

export interface System {
  isRoot: boolean;
  /** The paths of those that it has. */
  apt?: string;
  brew?: string;
  sudo?: string;
}

export interface Needs {
  missing: ServerName[];
  /** Set once a home has data, which only this major version can read. */
  postgresVersion?: number;
}

export interface Installation {
  /** Such as "NATS and Redis". */
  what: string;
  /** The package manager's command, as a person would type it. */
  shown: string;
  program: string;
  args: string[];
}

export function installationFor({ missing, postgresVersion }: Needs, system: System): Installation {
  const titles = { ...TITLES, ...(postgresVersion && { postgres: `PostgreSQL ${postgresVersion}` }) };
  const what = new Intl.ListFormat('en-GB').format(missing.map((name) => titles[name]));

  if (system.apt) {
    const postgres = postgresVersion ? `postgresql-${postgresVersion}` : 'postgresql';
    const packages = missing.map((name) => ({ postgres, nats: 'nats-server', redis: 'redis-server' })[name]);
    const shown = `apt-get install --no-install-recommends ${packages.join(' ')}`;
    const args = ['-c', APT_SCRIPT, 'muster-setup', ...packages];
    if (system.isRoot) return { what, shown, program: '/bin/sh', args };
    if (system.sudo)
      return { what, shown: `sudo ${shown}`, program: system.sudo, args: ['/bin/sh', ...args] };
    if (!system.brew) {
      throw new StackError(
        `Muster needs ${what}, and there is no sudo. Run "muster setup" as root, or: ${shown}`,
      );
    }
  }
  if (system.brew) {
    const postgres = `postgresql@${postgresVersion ?? HOMEBREW_POSTGRES}`;
    const args = [
      'install',
      ...missing.map((name) => ({ postgres, nats: 'nats-server', redis: 'redis' })[name]),
    ];
    return { what, shown: `brew ${args.join(' ')}`, program: system.brew, args };
  }
  throw new StackError(
    `Muster needs ${what}, and finds neither apt nor Homebrew. Install what is missing, put it on PATH, ` +
      'and try again; or use docker-compose.yml.',
  );
}

/** How to install the servers that this machine lacks, or undefined if it has them all. */
export async function neededInstallation(home: string): Promise<Installation | undefined> {
  const found = await findPrograms(home);
  const missing = SERVERS.filter((name) => !found[name]);
  if (missing.length === 0) return undefined;
  return installationFor(
    { missing, postgresVersion: postgresVersionOf(home) },
    {
      isRoot: process.getuid?.() === 0,
      apt: process.platform === 'linux' ? findProgram('apt-get') : undefined,
      brew: findProgram('brew'),
      sudo: findProgram('sudo'),
    },
  );
}
