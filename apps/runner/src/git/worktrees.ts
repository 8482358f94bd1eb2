import { createHash, randomBytes } from 'node:crypto';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Clone } from './clone';
import type { StateFolder } from './state-folder';
import { Worktree } from './worktree';

/** All runs of a session work at one path: a conversation names files by it, and a coding agent files its own by it. */
export function worktreeIdOf(sessionId: string): string {
  return createHash('sha256').update(sessionId).digest('hex').slice(0, 12);
}

/** The worktrees of one runner. Each is either in use by one stage, or kept for the next stage of its attempt. */
export class Worktrees {
  private readonly live = new Set<string>();
  private readonly kept = new Map<string, { worktree: Worktree; since: number }>();

  constructor(private readonly state: StateFolder) {}

  /** Takes the place of whatever is left under `wantedId`, unless a stage has that. */
  async create(clone: Clone, commit: string, wantedId?: string): Promise<Worktree> {
    const isFree = wantedId !== undefined && !this.isLive(wantedId);
    const worktree = this.at(clone, isFree ? wantedId : randomBytes(6).toString('hex'));
    this.live.add(worktree.id);
    try {
      if (isFree) await this.discard(worktree);
      const add = ['worktree', 'add', '--quiet', '--detach', '--no-checkout', '--', worktree.path, commit];
      await clone.exclusively(() => clone.git.run(add));
      await worktree.git.run(['read-tree', '--reset', '-u', 'HEAD']);
      return worktree;
    } catch (error) {
      await this.remove(worktree);
      throw error;
    }
  }

  at(clone: Clone, id: string): Worktree {
    return new Worktree(clone, join(this.state.worktrees, id));
  }

  async keep(key: string, worktree: Worktree): Promise<void> {
    const replaced = this.take(key);
    // A credential is not kept beyond the lease for which it was lent.
    this.kept.set(key, { worktree: worktree.through(worktree.clone.as(undefined)), since: Date.now() });
    if (replaced) await this.remove(replaced);
  }

  take(key: string): Worktree | undefined {
    const entry = this.kept.get(key);
    this.kept.delete(key);
    return entry?.worktree;
  }

  keysKeptSince(time: number): string[] {
    return [...this.kept].filter(([, { since }]) => since <= time).map(([key]) => key);
  }

  async release(key: string): Promise<void> {
    const worktree = this.take(key);
    if (worktree) await this.remove(worktree);
  }

  async remove(worktree: Worktree): Promise<void> {
    try {
      await this.discard(worktree);
    } finally {
      this.disown(worktree);
    }
  }

  private async discard(worktree: Worktree): Promise<void> {
    await worktree.clone.exclusively(() => this.state.discard(worktree.gitDir));
    await this.state.discard(worktree.path);
  }

  /** Leaves a worktree on disk, for recovery to deal with. */
  disown(worktree: Worktree): void {
    this.live.delete(worktree.id);
  }

  isLive(id: string): boolean {
    return this.live.has(id);
  }

  /** Removes the worktrees that no stage has, and for which `isNeeded` says no. */
  async removeAbandoned(isNeeded: (id: string) => boolean): Promise<void> {
    const clones = await readdir(this.state.clones);
    const gitDirFolders = clones.map((clone) => join(this.state.clones, clone, 'worktrees'));
    for (const folder of [...gitDirFolders, this.state.worktrees]) {
      for (const id of await readdir(folder).catch(() => [])) {
        const isOurs = /^[0-9a-f]{12}$/.test(id);
        if (isOurs && !this.isLive(id) && !isNeeded(id)) await this.state.discard(join(folder, id));
      }
    }
  }
}
