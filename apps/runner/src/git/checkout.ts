import { prepare, prepareAgain } from './prepare';
import type { Stage } from './stage';
import type { Worktree } from './worktree';

/** The worktree of a verify or merge run: the one kept from the stage before, or one made when first needed. */
export class Checkout {
  private worktree: Worktree | undefined;

  constructor(private readonly stage: Stage) {
    this.worktree = stage.worktrees.take(stage.workspace.key)?.through(stage.clone);
  }

  /** With the files of `commit`, for git to work on. */
  async at(commit: string): Promise<Worktree> {
    if (this.worktree) await this.worktree.resetTo(commit);
    else this.worktree = await this.stage.worktrees.create(this.stage.clone, commit);
    return this.worktree;
  }

  /** With the files of `commit` and set up, for checks to run in. */
  async preparedAt(commit: string): Promise<Worktree> {
    if (this.worktree) {
      await prepareAgain(this.stage, this.worktree, commit);
      return this.worktree;
    }
    const worktree = await this.at(commit);
    await prepare(this.stage, worktree, commit);
    return worktree;
  }

  async finish({ keep }: { keep: boolean }): Promise<void> {
    const { worktrees, workspace } = this.stage;
    if (!this.worktree) return;
    await (keep ? worktrees.keep(workspace.key, this.worktree) : worktrees.remove(this.worktree));
  }
}
