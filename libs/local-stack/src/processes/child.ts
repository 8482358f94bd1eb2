import { spawn } from 'node:child_process';
import { closeSync, fstatSync, openSync } from 'node:fs';
import { logTail, openLog } from '../logs';
import { identify, type Identity, type StopPolicy, terminate } from './identity';

export interface Account {
  uid: number;
  gid: number;
}

export interface Command {
  program: string;
  args: string[];
  cwd: string;
  /** The whole environment: nothing is inherited. */
  env: NodeJS.ProcessEnv;
  stop: StopPolicy;
  account?: Account;
  /** A folder that the process gets already open, as descriptor 3. */
  openFolder?: string;
}

export interface Child {
  /** Undefined if it could not start, or ended at once. */
  identity: Identity | undefined;
  ended: Promise<{ succeeded: boolean; how: string }>;
  /** The last lines that it wrote. */
  tail(): string;
  stop(): Promise<void>;
}

/** Starts a process whose output is appended to a log file. */
export function startChild(command: Command, log: string): Child {
  const { program, args, cwd, env, account, openFolder } = command;
  const output = openLog(log);
  const descriptors = [output];
  try {
    if (openFolder) descriptors.push(openSync(openFolder, 'r'));
    const logStart = fstatSync(output).size;
    const child = spawn(program, args, { cwd, env, ...account, stdio: ['ignore', output, ...descriptors] });
    const identity = child.pid === undefined ? undefined : identify(child.pid);
    const ended: Child['ended'] = new Promise((resolve) => {
      child.on('error', ({ message }) => {
        resolve({ succeeded: false, how: `could not start in ${cwd} (${message})` });
      });
      child.once('exit', (code, signal) => {
        resolve({
          succeeded: code === 0,
          how: signal ? `was ended by ${signal}` : `exited with code ${code}`,
        });
      });
    });
    return {
      identity,
      ended,
      tail: () => logTail(log, logStart),
      async stop() {
        if (identity) await terminate(identity, command.stop);
        await ended;
      },
    };
  } finally {
    for (const descriptor of descriptors) closeSync(descriptor);
  }
}
