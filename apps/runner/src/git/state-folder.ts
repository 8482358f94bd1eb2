import { randomUUID } from 'node:crypto';
import { mkdirSync, realpathSync } from 'node:fs';
import { readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';

export function removeTree(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 3 });
}

function makeFolder(...parts: string[]): string {
  mkdirSync(join(...parts), { recursive: true, mode: 0o700 });
  return realpathSync(join(...parts));
}

/** Where a runner keeps its clones and worktrees. */
export class StateFolder {
  readonly clones: string;
  readonly worktrees: string;
  private readonly scratch: string;
  private readonly instance = randomUUID();
  private readonly removals = new Set<Promise<void>>();

  constructor(root: string) {
    this.clones = makeFolder(root, 'clones');
    this.worktrees = makeFolder(root, 'worktrees');
    this.scratch = makeFolder(root, 'scratch');
  }

  /** An unused path for something that is not worth keeping after a crash. */
  scratchPath(): string {
    return join(this.scratch, `${this.instance}.${randomUUID()}`);
  }

  /** Moves a folder out of the way at once. Deleting it can take seconds, so that goes on in the background. */
  async discard(path: string): Promise<void> {
    const doomed = this.scratchPath();
    try {
      await rename(path, doomed);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return;
      throw error;
    }
    // What cannot be deleted now is tried again at the next start.
    const removal = removeTree(doomed).catch(() => undefined);
    this.removals.add(removal);
    void removal.then(() => this.removals.delete(removal));
  }

  async clearOldScratch(): Promise<void> {
    const names = (await readdir(this.scratch)).filter((name) => !name.startsWith(this.instance));
    await Promise.all(names.map((name) => removeTree(join(this.scratch, name))));
  }

  async finishRemovals(): Promise<void> {
    await Promise.all(this.removals);
  }
}
