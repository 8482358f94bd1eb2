import { existsSync } from 'node:fs';
import { readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { commitWork } from './snapshot';
import type { StateFolder } from './state-folder';
import type { Worktree } from './worktree';

const recordSchema = z.object({
  url: z.string(),
  ref: z.string(),
  base: z.string(),
  preparedTree: z.string().optional(),
  copied: z.array(z.string()),
  message: z.string(),
  /** Set once the work is committed in the clone, and only the push is left. */
  commit: z.string().optional(),
});
export type WorkRecord = z.infer<typeof recordSchema>;

function anchorOf(id: string): string {
  return `refs/unpushed/${id}`;
}

/** A record beside each worktree whose work has not reached the repository, so that a crash loses none. */
export class UnsavedWork {
  constructor(private readonly state: StateFolder) {}

  private fileOf(id: string): string {
    return join(this.state.worktrees, `${id}.json`);
  }

  async ids(): Promise<string[]> {
    const names = await readdir(this.state.worktrees);
    return names.filter((name) => name.endsWith('.json')).map((name) => name.slice(0, -'.json'.length));
  }

  has(id: string): boolean {
    return existsSync(this.fileOf(id));
  }

  async read(id: string): Promise<WorkRecord> {
    return recordSchema.parse(JSON.parse(await readFile(this.fileOf(id), 'utf8')));
  }

  async write(id: string, record: WorkRecord): Promise<void> {
    const draft = this.state.scratchPath();
    await writeFile(draft, JSON.stringify(record));
    await rename(draft, this.fileOf(id));
  }

  /** Commits what is in the worktree, which may then go. Gives undefined if the task changed nothing. */
  async commit(worktree: Worktree, record: WorkRecord): Promise<string | undefined> {
    const commit = existsSync(worktree.path) ? await commitWork(worktree, record) : undefined;
    if (commit) await this.write(worktree.id, { ...record, commit });
    else await rm(this.fileOf(worktree.id));
    return commit;
  }

  async push({ id, clone }: Worktree, { ref, commit }: { ref: string; commit: string }): Promise<void> {
    try {
      await clone.pushWork(commit, ref);
    } catch (error) {
      // Without a ref, git would in time collect the commit as garbage.
      await clone.git.run(['update-ref', anchorOf(id), commit]);
      throw error;
    }
    await rm(this.fileOf(id));
  }

  /** Saves what a killed runner, or a push that failed, has left. */
  async rescue(worktree: Worktree, record: WorkRecord): Promise<void> {
    const commit = record.commit ?? (await this.commit(worktree, record));
    if (commit) await this.push(worktree, { ref: record.ref, commit });
    await worktree.clone.git.attempt(['update-ref', '-d', anchorOf(worktree.id)]);
  }
}
