import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** The folder that holds a local stack's data and logs, and `connection.json`. */
export function musterHome(env: NodeJS.ProcessEnv = process.env): string {
  return env.MUSTER_HOME ? resolve(env.MUSTER_HOME) : join(homedir(), '.muster');
}

export function logFile(home: string, name: string): string {
  return join(home, 'logs', `${name}.log`);
}
