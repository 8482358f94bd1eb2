import { type Landing, messageOf } from '@muster/contracts';
import { setTimeout as sleep } from 'node:timers/promises';
import { pauseAfterRefusal, swapBranch, waitWhileCheckedOut } from './move-branch';
import { type Stage, StageFailure } from './stage';

const MAX_PUSHES = 3;
const ASKING = { times: 60, pauseMs: 5000 };

/** Fetches the branch after a push whose fate is unknown. Giving up early would run a landed task again. */
async function insistOnTip({ context, clone, workspace }: Stage): Promise<string> {
  for (let asked = 1; ; asked++) {
    try {
      return await clone.fetchTip(workspace.branch);
    } catch (error) {
      const reason = `It is not known whether the push to ${workspace.branch} arrived. ${messageOf(error)}`;
      if (asked === ASKING.times) throw new StageFailure('git_failed', reason);
      await context.waitFor(reason.slice(0, 1000), () =>
        sleep(ASKING.pauseMs, undefined, { signal: context.signal }),
      );
    }
  }
}

/** Whether a recorded landing has happened, is still possible, or has been overtaken by another commit. */
export async function findFate(
  stage: Stage,
  { commit, onto }: Landing,
): Promise<'landed' | 'open' | 'overtaken'> {
  const tip = await insistOnTip(stage);
  if (tip === onto) return 'open';
  const { ok } = await stage.clone.git.attempt(['merge-base', '--is-ancestor', commit, tip]);
  return ok ? 'landed' : 'overtaken';
}

/** Records a checked commit under the lease, and then moves the branch to it by compare-and-swap. */
export async function land(stage: Stage, landing: Landing): Promise<'landed' | 'overtaken' | 'cancelled'> {
  const { context } = stage;
  for (let pushes = 0; ;) {
    await waitWhileCheckedOut(stage);
    if (context.signal.aborted) return 'cancelled';
    if (!(await context.ask('recordLanding', { landing })).recorded) return 'cancelled';

    const result = await swapBranch(stage, landing.commit, landing.onto);
    if (result.status === 'pushed') return 'landed';
    // Even after a refusal: the holder of an earlier lease may have pushed this very commit.
    const fate = await findFate(stage, landing);
    if (fate === 'landed') return fate;
    if (fate === 'overtaken' || result.status !== 'unknown') {
      await context.ask('recordLanding', { landing: null });
    }
    if (fate === 'overtaken') return fate;
    if (result.status === 'checked-out') await pauseAfterRefusal(stage);
    else if (++pushes === MAX_PUSHES) throw new StageFailure('git_failed', result.message);
  }
}
