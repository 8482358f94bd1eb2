import { type Landing, messageOf, type Outcome, type Work } from '@muster/contracts';
import { applyWork } from './apply-work';
import { Checkout } from './checkout';
import { checkCommit } from './checks';
import { findFate, land } from './land';
import { waitWhileCheckedOut } from './move-branch';
import { reportChanges } from './report-changes';
import { requireCommit } from './require-commit';
import { fetchTip, note, refOf, type Stage, StageFailure } from './stage';

const MAX_ROUNDS = 5;

type MergeWork = Extract<Work, { kind: 'merge' }>;

/** The branch holds the work, so nothing that goes wrong from here on may fail the run. */
async function complete(stage: Stage, { commit, onto }: Landing): Promise<Outcome> {
  const { branch, refPrefix } = stage.workspace;
  const summary =
    commit === onto ? `${branch} has this change already.` : `Landed on ${branch} as ${commit}.`;
  const [changes, cleanUp] = await Promise.allSettled([
    reportChanges(stage, onto, commit),
    stage.clone.deleteWork(refPrefix),
  ]);
  const left =
    cleanUp.status === 'rejected' && `Its saved refs are left for "muster gc": ${messageOf(cleanUp.reason)}`;
  await note(stage, left ? `${summary} ${left}` : summary).catch(() => undefined);
  const files = changes.status === 'fulfilled' ? changes.value : {};
  return { status: 'completed', result: { summary, ...files, commit, baseCommit: onto } };
}

/** Gives undefined if someone else has moved the branch. */
async function tryToLand(stage: Stage, landing: Landing): Promise<Outcome | undefined> {
  const end = await land(stage, landing);
  if (end === 'landed') return complete(stage, landing);
  return end === 'cancelled' ? { status: 'cancelled' } : undefined;
}

/** Finishes the landing that an earlier lease recorded. Gives undefined if the work must be merged anew. */
async function resume(stage: Stage, landing: Landing): Promise<Outcome | undefined> {
  const { context, clone, workspace } = stage;
  const fate = await findFate(stage, landing);
  if (fate === 'landed') return complete(stage, landing);
  const canRepeat = fate === 'open' && (await clone.findWork(landing.commit, workspace.refPrefix));
  if (canRepeat) return tryToLand(stage, landing);
  await context.ask('recordLanding', { landing: null });
  return undefined;
}

async function mergeOnce(stage: Stage, checkout: Checkout, work: MergeWork): Promise<Outcome | undefined> {
  const { clone } = stage;
  // Whoever has the branch checked out may add commits to it, so merging before they leave could be in vain.
  await waitWhileCheckedOut(stage);
  const onto = await fetchTip(stage);
  const candidate = await applyWork(stage, checkout, await requireCommit(stage, work.commit), onto);
  const checked = await checkCommit(stage, checkout, candidate, work.commands);
  if (checked.status !== 'completed') return checked;

  if (candidate.id !== work.commit) {
    const tip = await clone.readCommit(onto);
    if (candidate.tree === tip?.tree) return complete(stage, { commit: onto, onto });
    await clone.pushWork(candidate.id, refOf(stage, 'candidate'));
  }
  return tryToLand(stage, { commit: candidate.id, onto });
}

/** Puts a task's change on the plan's branch as one commit, which has passed the task's checks. */
export async function mergeStage(stage: Stage, work: MergeWork): Promise<Outcome> {
  const { landing } = stage.context.assignment;
  const { branch } = stage.workspace;
  const checkout = new Checkout(stage);
  try {
    const resumed = landing && (await resume(stage, landing));
    if (resumed) return resumed;
    for (let round = 1; round <= MAX_ROUNDS; round++) {
      const outcome = await mergeOnce(stage, checkout, work);
      if (outcome) return outcome;
      await note(stage, `Someone else has moved ${branch}, so the work is merged again.`);
    }
    const message = `${branch} was moved from outside during each of ${MAX_ROUNDS} merges. Retry when it is quiet.`;
    throw new StageFailure('git_failed', message);
  } finally {
    // A folder that cannot be moved must not turn a landed merge into a failure. Recovery tries again.
    await checkout.finish({ keep: false }).catch(() => undefined);
  }
}
