import type { RunContext } from '@muster/client/runner';
import { type ChildProcess, spawn, type StdioOptions } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Readable, Writable } from 'node:stream';
import type { ProcessHost, ShellResult, TaskProcess } from './process-host';
import { MARK_VARIABLE } from './process-table';
import { ShellOutput } from './shell-output';
import { type Environment, runEnvironment } from './task-environment';
import { supervise } from './task-process';

const DEFAULT_GRACE_MS = 3000;

export interface ProcessHostOptions {
  /** What every task inherits. */
  env: Environment;
  /** The start of the mark of each process. */
  mark?: string;
  /** The time between SIGTERM and SIGKILL. */
  graceMs?: number;
  /** Told the living process groups whenever they change. */
  onGroups?: (groups: number[]) => void;
}

interface Launch {
  file: string;
  args: string[];
  env?: Environment;
  stdio: StdioOptions;
}

/** Starts processes on this machine. */
export function createProcessHost(options: ProcessHostOptions): ProcessHost {
  const { mark: hostMark = randomUUID(), graceMs = DEFAULT_GRACE_MS, onGroups } = options;
  const groups = new Set<number>();
  let started = 0;

  function launch(context: RunContext, { file, args, env, stdio }: Launch): [ChildProcess, TaskProcess] {
    // The final dot keeps the mark of process 1 from being the start of that of process 10.
    const mark = `${hostMark}.${++started}.`;
    const child = spawn(file, args, {
      cwd: context.directory,
      env: { ...options.env, ...runEnvironment(context.assignment), ...env, [MARK_VARIABLE]: mark },
      detached: true,
      stdio,
    });
    const { stdin, stdout, stderr } = child as { stdin: Writable; stdout: Readable; stderr: Readable };
    // A broken pipe is no news: `exited` says how the process ended.
    for (const stream of [stdin, stdout, stderr]) stream?.on('error', () => undefined);
    const { exited, stop } = supervise(child, [stdout, stderr], { mark, graceMs, signal: context.signal });

    const group = child.pid;
    if (group !== undefined) {
      onGroups?.([...groups.add(group)]);
      const forget = (): void => {
        groups.delete(group);
        onGroups?.([...groups]);
      };
      exited.then(forget, forget);
    }
    return [child, { stdin, stdout, stderr, exited, stop }];
  }

  return {
    spawn: (context, file, args, env) => launch(context, { file, args, env, stdio: 'pipe' })[1],

    async runShell(context, command): Promise<ShellResult> {
      const [child, shell] = launch(context, {
        file: '/bin/sh',
        args: ['-c', '--', command],
        stdio: ['ignore', 'pipe', 'pipe'],
      });
      const output = new ShellOutput(context);
      output.read('stdout', shell.stdout);
      output.read('stderr', shell.stderr);
      child.once('exit', () => output.drain());
      return { ...(await shell.exited), ...output.tails };
    },
  };
}
