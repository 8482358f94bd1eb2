import type { Executor, RunnerLog, Workshop } from '@muster/client/runner';
import { ACP_PROFILES } from '@muster/contracts';
import { musterHome } from '@muster/local-stack';
import which from 'which';
import { acpCapabilities, createAcpExecutor } from './acp';
import { createShellExecutor } from './executors/shell-executors';
import { createGitWorkspaces } from './git';
import type { LlmExecutor } from './llm';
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

/** All that `muster runner` can do on this machine: commands, the built-in agent and coding agents, also in git worktrees. */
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
  let llm: Promise<LlmExecutor> | undefined;
  const inDirectory: Executor = async (context) => {
    const { work, agent } = context.assignment;
    if (work.kind !== 'prompt') return shell(context);
    if (agent?.executor !== 'llm') return acp(context);
    // Loaded on first use, so that a runner starts without the model providers and their prices.
    llm ??= import('./llm').then(({ openLlmExecutor }) => openLlmExecutor({ processes, env, log }));
    return (await llm).execute(context);
  };
  const workspaces = createGitWorkspaces({ processes, stateFolder, env, log });
  void workspaces.recover();

  return {
    capabilities: async () => {
      const git = await which('git', { path: env.PATH, nothrow: true });
      return ['command', 'llm', ...(git ? ['git'] : []), ...(await acpCapabilities(machine))];
    },
    execute: (context) => {
      const { workspace, work } = context.assignment;
      return workspace || work.kind === 'publish'
        ? workspaces.execute(context, inDirectory)
        : inDirectory(context);
    },
    releaseWorkspaces: (keys) => workspaces.release(keys),
    close: async () => {
      await Promise.all([workspaces.close(), llm?.then((executor) => executor.close())]);
    },
  };
}
