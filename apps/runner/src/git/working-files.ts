import type { Checkpoints } from '@muster/client/runner';
import { headOf, LIMITS } from '@muster/contracts';
import { listChanges } from '@muster/git';
import pLimit from 'p-limit';
import { pickOnto } from './apply-work';
import type { Commit } from './clone';
import { prepare, prepareAgain } from './prepare';
import { readPreparedTree, readWorkTree } from './snapshot';
import { listSome, note, refOf, type Stage, StageFailure } from './stage';
import { describeLoss, findSaved, isResumed } from './start-point';
import type { UnsavedWork, WorkRecord } from './unsaved-work';
import type { Worktree } from './worktree';
import { writeChanges } from './write-changes';

/**
 * The files of a command or a prompt while it runs. A checkpoint's first parent is the base, so it is all that
 * another runner needs. Its second is the checkpoint before, so that one ref holds all those of a lease.
 */
export class WorkingFiles implements Checkpoints {
  private readonly inTurn = pLimit(1);
  private record: WorkRecord;
  private latest: Commit | undefined;

  constructor(
    private readonly stage: Stage,
    private readonly worktree: Worktree,
    private readonly unsaved: UnsavedWork,
    base: string,
  ) {
    const { clone, workspace } = stage;
    this.record = {
      url: clone.origin.url,
      ref: refOf(stage),
      base,
      copied: [],
      message: workspace.commitMessage,
    };
  }

  async prepare(): Promise<void> {
    await prepare(this.stage, this.worktree, this.record.base);
    await this.recordBaseline(this.record.base);
  }

  /** In place of `prepare`, for a worktree that the lease before left as `record` says. */
  async adopt(record: WorkRecord): Promise<void> {
    this.record = { ...record, ref: this.record.ref };
    await this.unsaved.write(this.worktree.id, this.record);
  }

  /** What tells the work from the rest, once nothing more is under way. */
  settled(): Promise<WorkRecord> {
    return this.inTurn(() => this.record);
  }

  save(): Promise<string> {
    return this.inTurn(async () => {
      const { stage, latest, record } = this;
      const tree = await readWorkTree(this.worktree, record);
      if (latest?.tree === tree) return latest.id;
      const content = { tree, parent: record.base, message: 'Checkpoint' };
      const checkpoint = await stage.clone.createCommit(content, latest?.id);
      await stage.clone.pushWork(checkpoint.id, refOf(stage, 'checkpoint'));
      this.latest = checkpoint;
      return checkpoint.id;
    });
  }

  restore(id: string): Promise<void> {
    return this.inTurn(async () => {
      const { stage } = this;
      const checkpoint = await findSaved(stage, id);
      if (!checkpoint?.parent) {
        if (!isResumed(stage)) throw new StageFailure('git_failed', describeLoss(stage, id));
        return note(stage, `${describeLoss(stage, id)} The files may differ from those of the conversation.`);
      }
      if (checkpoint.parent !== this.record.base) await this.moveTo(checkpoint.parent);
      await this.change(await readWorkTree(this.worktree, this.record), checkpoint.tree);
      // One that this runner merely has at hand may have lost its ref, so the next `save` pushes anew.
      this.latest = isResumed(stage) ? undefined : checkpoint;
    });
  }

  absorb({ commit, baseCommit }: { commit: string; baseCommit: string }): Promise<{ conflict?: string }> {
    return this.inTurn(async () => {
      if (commit === baseCommit) return {};
      const { stage, record } = this;
      const [theirs, common] = [await this.require(commit), await this.require(baseCommit)];
      const ours = await readWorkTree(this.worktree, record);
      const merged = ours === common.tree ? theirs : await this.merge(ours, { ...theirs, parent: common.id });
      if ('conflicts' in merged) {
        const conflict = `It conflicts in ${listSome(merged.conflicts)}.\n${merged.details}`;
        return { conflict: headOf(conflict, LIMITS.summary) };
      }
      await this.change(ours, merged.tree);
      await note(stage, `Applied the changes of ${commit}.`);
      return {};
    });
  }

  /** In a worktree of its own, so that a conflict leaves no trace in the task's. */
  private async merge(tree: string, change: Commit): ReturnType<typeof pickOnto> {
    const { clone, worktrees } = this.stage;
    const ours = await clone.createCommit({ tree, parent: this.record.base, message: 'Your files' });
    const theirs = await clone.createCommit({ ...change, message: "The sub-agent's change" });
    const scratch = await worktrees.create(clone, ours.id);
    return pickOnto(scratch, theirs.id).finally(() => worktrees.remove(scratch));
  }

  private async require(id: string): Promise<Commit> {
    const commit = await findSaved(this.stage, id);
    if (!commit) throw new StageFailure('git_failed', describeLoss(this.stage, id));
    return commit;
  }

  private async change(from: string, to: string): Promise<void> {
    await writeChanges(this.worktree, this.record, await listChanges(this.stage.clone.git, from, to));
  }

  private async moveTo(base: string): Promise<void> {
    await prepareAgain(this.stage, this.worktree, base).finally(() => this.recordBaseline(base));
  }

  private async recordBaseline(base: string): Promise<void> {
    const { stage, worktree } = this;
    const preparedTree = stage.workspace.setup.length > 0 ? await readPreparedTree(worktree) : undefined;
    this.record = { ...this.record, base, preparedTree, copied: worktree.copied };
    await this.unsaved.write(worktree.id, this.record);
  }
}
