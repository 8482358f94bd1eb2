import type { Outcome, Work } from '@muster/contracts';
import { Checkout } from './checkout';
import { checkCommit } from './checks';
import { requireCommit } from './require-commit';
import { fetchTip, type Stage } from './stage';

/** Checks a task's commit or, for a checkpoint, the tip of the plan's branch. */
export async function verifyStage(stage: Stage, work: Extract<Work, { kind: 'verify' }>): Promise<Outcome> {
  const checkout = new Checkout(stage);
  let keep = false;
  try {
    const commit = await requireCommit(stage, work.commit ?? (await fetchTip(stage)));
    const outcome = await checkCommit(stage, checkout, commit, work.commands);
    keep = outcome.status === 'completed' && work.commit !== undefined;
    return { ...outcome, result: { summary: '', ...outcome.result, commit: commit.id } };
  } finally {
    await checkout.finish({ keep });
  }
}
