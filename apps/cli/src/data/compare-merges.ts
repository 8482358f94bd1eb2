import type { FoundMerge } from '@muster/platform';
import type { MergeTarget } from '../host/services';

type Task = MergeTarget['tasks'][number];

export interface BranchCommit {
  id: string;
  parent: string;
  committedAt: string;
  message: string;
}

/** A commit's time has whole seconds, and comes from a runner's clock. */
const CLOCK_SLACK_MS = 60_000;

const nameOf = (planId: string | null, key: string): string => `${planId ?? 'pool'} ${key}`;

/** The last such lines count: those before them are the task's own words. */
function taskNamedIn(message: string): string | undefined {
  const [, key, planId] =
    [...message.matchAll(/^Muster-Task: (.+)(?:\nMuster-Plan: .*\(([\da-f-]{36})\)$)?/gm)].at(-1) ?? [];
  return key === undefined ? undefined : nameOf(planId ?? null, key);
}

/** Compares tasks with the commits of their branch, newest first. It goes by trailers, so a rebase changes nothing. */
export function compareMerges(
  tasks: Task[],
  commits: BranchCommit[],
): { found: (FoundMerge & Task)[]; missing: Task[] } {
  const ids = new Set(commits.map(({ id }) => id));
  const latest = new Map(commits.toReversed().map((commit) => [taskNamedIn(commit.message), commit]));
  const commitOf = ({ planId, key, createdAt }: Task): BranchCommit | undefined => {
    const commit = latest.get(nameOf(planId, key));
    // A key of a pool may have been used before, by another project or another stack.
    const isOlder = commit && Date.parse(commit.committedAt) < Date.parse(createdAt) - CLOCK_SLACK_MS;
    return planId === null && isOlder ? undefined : commit;
  };
  return {
    found: tasks.flatMap((task) => {
      const commit = task.isCompleted ? undefined : commitOf(task);
      return commit ? [{ ...task, taskId: task.id, commit: commit.id, onto: commit.parent }] : [];
    }),
    missing: tasks.filter((task) => task.landed && !ids.has(task.landed) && !commitOf(task)),
  };
}
