import { findCheckout, push, type PushResult } from '@muster/git';
import { setTimeout as sleep } from 'node:timers/promises';
import { note, type Stage } from './stage';

const LOCAL_POLL_MS = 500;
/** Where only a push can tell whether the branch is free. */
const REFUSED_PAUSE_MS = 5000;

/** Moves the plan's branch to `commit` if it is still at `from`, or, with '', if it does not exist. */
export function swapBranch(
  { clone, workspace }: Stage,
  commit: string,
  from: string,
  alongside: string[] = [],
): Promise<PushResult> {
  const ref = `refs/heads/${workspace.branch}`;
  return push(clone.git, clone.origin, {
    refspecs: [`${commit}:${ref}`, ...alongside],
    expected: { [ref]: from },
  });
}

function describeWait(branch: string, place: string): string {
  return (
    `The branch ${branch} is checked out in ${place}, and Muster never moves a branch under a checkout. ` +
    'Switch to another branch there, or run "git switch --detach", and the plan goes on.'
  );
}

/** Gives whether it had to wait. Git sends no word of a checkout, so this asks again and again. */
export async function waitWhileCheckedOut(stage: Stage): Promise<boolean> {
  const { context, clone, workspace } = stage;
  if (!clone.origin.isLocal) return false;
  const findHolder = (): Promise<string | undefined> =>
    findCheckout(clone.git.at(clone.origin.url), workspace.branch);
  const holder = await findHolder();
  if (!holder) return false;
  const reason = describeWait(workspace.branch, holder);
  await note(stage, reason);
  await context.waitFor(reason, async () => {
    do await sleep(LOCAL_POLL_MS, undefined, { signal: context.signal });
    while (await findHolder());
  });
  return true;
}

/** After the repository has refused a push because the branch is checked out, or is being rebased. */
export async function pauseAfterRefusal(stage: Stage): Promise<void> {
  const { context, clone, workspace } = stage;
  if (await waitWhileCheckedOut(stage)) return;
  await context.waitFor(describeWait(workspace.branch, clone.origin.url), () =>
    sleep(REFUSED_PAUSE_MS, undefined, { signal: context.signal }),
  );
}
