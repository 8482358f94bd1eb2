import type { Plan } from '@muster/contracts';
import { parseSavedRef } from '@muster/git';

export interface SavedWork {
  ref: string;
  commit: string;
  /** The task's key. */
  task: string;
  attempt: number;
  /** The work on top of a later state of the branch, from a merge that did not land. */
  isCandidate: boolean;
  /** False once the task has landed a commit, which replaces whatever its attempts left. */
  isUnmerged: boolean;
}

/** Those of a repository's refs that hold a plan's work, in the order of its tasks and their attempts. */
export function savedWorkOf(plan: Plan, refs: ReadonlyMap<string, string>): SavedWork[] {
  const tasks = new Map(plan.tasks.map((task, position) => [task.id, { ...task, position }]));
  const found = [...refs].flatMap(([ref, commit]) => {
    const name = parseSavedRef(ref);
    const task = name?.planId === plan.id ? tasks.get(name.taskId) : undefined;
    return name && task ? [{ ...name, ref, commit, task }] : [];
  });
  return found
    .sort((a, b) => a.task.position - b.task.position || a.attempt - b.attempt || a.fence - b.fence)
    .map(({ ref, commit, task, attempt, isCandidate }) => {
      const hasLanded = task.status === 'completed' && task.result?.commit !== task.result?.baseCommit;
      return { ref, commit, task: task.key, attempt, isCandidate, isUnmerged: !hasLanded };
    });
}
