import type { Plan } from '@muster/contracts';
import { parseSavedRef } from '@muster/git';

const SUB_AGENT = /(^|\/)agents\//;

export interface SavedWork {
  ref: string;
  commit: string;
  /** The task's key. */
  task: string;
  attempt: number;
  /** Not what an attempt left, but a merge that did not land, a checkpoint on the way, or the work of another run. */
  isSecondary: boolean;
  /** False once the task has landed a commit, which replaces all but the work of runs that resumed it. */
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
    .map(({ ref, commit, task, attempt, kind, run }) => {
      const isDone = task.status === 'completed';
      const hasLanded = isDone && task.result?.commit !== task.result?.baseCommit;
      const isStep = kind === 'checkpoint' || SUB_AGENT.test(run ?? '');
      const isReplaced = kind === 'checkpoint' && (isDone || refs.has(ref.replace(/-checkpoint$/, '')));
      return {
        ref,
        commit,
        task: task.key,
        attempt,
        isSecondary: kind === 'candidate' || run !== undefined || isReplaced,
        isUnmerged: isStep ? !isDone && !isReplaced : run !== undefined || !hasLanded,
      };
    });
}
