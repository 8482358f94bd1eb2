import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** The folder that holds a local stack's data and logs, and `connection.json`. */
export function musterHome(env: NodeJS.ProcessEnv = process.env): string {
  return env.MUSTER_HOME ? resolve(env.MUSTER_HOME) : join(homedir(), '.muster');
}

export function logsFolder(home: string): string {
  return join(home, 'logs');
}

export function logFile(home: string, name: string): string {
  return join(logsFolder(home), `${name}.log`);
}

/** Holds the lock and the record of what runs. */
export function runFolder(home: string): string {
  return join(home, 'run');
}

/** The keys that encrypt stored credentials, one a line, newest first. */
export function credentialsKeyFile(home: string): string {
  return join(home, 'credentials.key');
}
