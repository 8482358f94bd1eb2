import type { Executor, RunnerLog, Workshop } from '@muster/client/runner';
import { ACP_PROFILES } from '@muster/contracts';
import { musterHome } from '@muster/local-stack';
import which from 'which';
import { acpCapabilities, createAcpExecutor } from './acp';
import { createShellExecutor } from './executors/shell-executors';
import { createGitWorkspaces } from './git';
import type { ProcessHost } from './processes';

export interface WorkshopOptions {
  processes: ProcessHost;
  stateFolder: string;
  /** The runner's own environment, keys included. */
  env: NodeJS.ProcessEnv;
  /** When it names a coding agent, that agent takes the prompts that name none. */
  profile?: string;
  log: RunnerLog;
}

export interface MachineWorkshop extends Workshop {
  close(): Promise<void>;
}

/** All that `muster runner` can do on this machine: commands, coding agents, and both in git worktrees. */
export function openWorkshop({
  processes,
  stateFolder,
  env,
  profile,
  log,
}: WorkshopOptions): MachineWorkshop {
  const shell = createShellExecutor(processes);
  const machine = { env, home: musterHome(env) };
  const defaultProfile = ACP_PROFILES.find((name) => name === profile);
  const acp = createAcpExecutor({ ...machine, processes, defaultProfile });
  const inDirectory: Executor = (context) =>
    (context.assignment.work.kind === 'prompt' ? acp : shell)(context);
  const workspaces = createGitWorkspaces({ processes, stateFolder, env, log });
  void workspaces.recover();

  return {
    capabilities: async () => {
      const git = await which('git', { path: env.PATH, nothrow: true });
      return ['command', ...(git ? ['git'] : []), ...(await acpCapabilities(machine))];
    },
    execute: (context) =>
      context.assignment.workspace ? workspaces.execute(context, inDirectory) : inDirectory(context),
    releaseWorkspaces: (keys) => workspaces.release(keys),
    close: () => workspaces.close(),
  };
}
