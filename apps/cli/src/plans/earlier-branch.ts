import type { MusterClient } from '@muster/client';
import { Git, hasRevision } from '@muster/git';
import { addressOf } from '../support/find';
import type { Draft } from './draft';

const PLANS_LOOKED_AT = 20;

/**
 * The branch that holds the work of tasks which the file marks as done, if that has not been merged yet.
 * A new branch would lack that work, while counting those tasks as completed.
 */
export async function unmergedEarlierBranch(
  client: MusterClient,
  { plan, projectId, repository }: Draft,
): Promise<string | undefined> {
  const done = new Set(plan.tasks.filter((task) => task.done).map(({ id }) => id));
  if (!repository || plan.branch || done.size === 0) return undefined;

  const { items } = await client.searchPlans({ projectId, file: plan.origin?.file, limit: PLANS_LOOKED_AT });
  for (const summary of items.filter(({ repo }) => repo === repository.url)) {
    const { tasks, branch } = await client.getPlan(addressOf(summary));
    const landed = tasks.filter(
      ({ key, status, result }) =>
        done.has(key) && status === 'completed' && result?.commit !== result?.baseCommit,
    );
    if (!branch || landed.length === 0) continue;
    if (!(await hasRevision(repository.url, branch))) return undefined;
    // Whether a remote's branch is merged cannot be seen without fetching it; while it exists, go on with it.
    if (!repository.isLocal) return branch;
    const merged = await new Git({ cwd: repository.url }).attempt([
      'merge-base',
      '--is-ancestor',
      `refs/heads/${branch}`,
      plan.base ?? 'HEAD',
    ]);
    return merged.ok ? undefined : branch;
  }
  return undefined;
}
