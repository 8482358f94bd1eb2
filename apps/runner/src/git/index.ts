import type { Executor, RunContext } from '@muster/client/runner';
import type { Outcome } from '@muster/contracts';
import type { Environment } from '@muster/git';
import type { ProcessHost } from '../processes';

export interface GitWorkspacesOptions {
  processes: ProcessHost;
  /** This runner's alone, and the same after a restart. */
  stateFolder: string;
  /** The runner's own environment, with its git credentials and SSH agent. */
  env: Environment;
  log: { warn(details: object, message: string): void };
}

export interface GitWorkspaces {
  execute(context: RunContext, inner: Executor): Promise<Outcome>;
  release(keys: readonly string[]): Promise<void>;
  recover(): Promise<void>;
  close(): Promise<void>;
}

export function createGitWorkspaces(_options: GitWorkspacesOptions): GitWorkspaces {
  const nothing = (): Promise<void> => Promise.resolve();
  return {
    execute: () => Promise.reject(new Error('This runner cannot work in a repository.')),
    release: nothing,
    recover: nothing,
    close: nothing,
  };
}
