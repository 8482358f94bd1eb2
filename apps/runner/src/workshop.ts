import type { Executor, RunnerLog, Workshop } from '@muster/client/runner';
import which from 'which';
import { createShellExecutor } from './executors/shell-executors';
import { createGitWorkspaces } from './git';
import type { ProcessHost } from './processes';

export interface WorkshopOptions {
  processes: ProcessHost;
  stateFolder: string;
  /** The runner's own environment, keys included. */
  env: NodeJS.ProcessEnv;
  log: RunnerLog;
}

export interface MachineWorkshop extends Workshop {
  close(): Promise<void>;
}

/** All that `muster runner` can do on this machine: commands, coding agents, and both in git worktrees. */
export function openWorkshop({ processes, stateFolder, env, log }: WorkshopOptions): MachineWorkshop {
  const shell = createShellExecutor(processes);
  const inDirectory: Executor = shell;
  const workspaces = createGitWorkspaces({ processes, stateFolder, env, log });
  void workspaces.recover();

  return {
    capabilities: async () => {
      const git = await which('git', { path: env.PATH, nothrow: true });
      return ['command', ...(git ? ['git'] : [])];
    },
    execute: (context) =>
      context.assignment.workspace ? workspaces.execute(context, inDirectory) : inDirectory(context),
    releaseWorkspaces: (keys) => workspaces.release(keys),
    close: () => workspaces.close(),
  };
}
