import type { Workplace } from '@muster/contracts';
import { workspaceOf } from '../attempts/run-request';
import type { PlanRecord } from '../plans/plan-record';
import { settingsOf, type TaskRecord } from './task-record';

/** Where an attached task's work is. Null until its run has stopped and saved it. */
export function workplaceOf(plan: PlanRecord, task: TaskRecord): Workplace | null {
  const { awaitedRun, workedAt, result, feedback } = task.progress;
  if (awaitedRun) return null;
  const { origin, repository } = settingsOf(plan, task);
  const workspace = workspaceOf(plan, task);
  const ownCommit = result?.commit === result?.baseCommit ? undefined : result?.commit;
  const commit = ownCommit ?? feedback?.commit;
  return {
    place: workedAt?.place ?? (origin ? { hostname: origin.hostname, directory: origin.directory } : null),
    repository: workspace
      ? {
          url: workspace.url,
          branch: workspace.branch,
          base: repository?.base,
          setup: workspace.setup,
          refPrefix: workspace.refPrefix,
          commitMessage: workspace.commitMessage,
          commit,
          hasConflict: feedback?.stage === 'merge' && feedback.commit === commit,
        }
      : null,
    executorSessionId: result?.executorSessionId ?? null,
  };
}
