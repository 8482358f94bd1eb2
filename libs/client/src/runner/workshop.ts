import type { Executor } from './executor';

/** What a runner can do, and how. */
export interface Workshop {
  /** Asked before each heartbeat, so the list may change. */
  capabilities(): Promise<string[]>;
  execute: Executor;
  /** The keys of the worktrees that it keeps for a later stage. */
  keptWorkspaces?(): string[];
  /** Told the keys of worktrees that no later stage needs. */
  releaseWorkspaces?(keys: string[]): Promise<void>;
}
