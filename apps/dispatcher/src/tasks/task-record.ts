import type { Demands, Task, TaskKind } from '@muster/contracts';
import type { Progress, Rules } from '../attempts/progress';

/** What a task is to do. It never changes, and can be large. */
export interface TaskSpec extends Rules {
  command?: string;
  prompt?: string;
  verify: string[];
  demands: Demands;
  env?: Record<string, string>;
  timeoutSeconds?: number;
}

export interface TaskRecord {
  id: string;
  projectId: string;
  planId: string;
  key: string;
  kind: TaskKind;
  outline: Pick<Task, 'title' | 'dependsOn' | 'parent' | 'priority' | 'agent'>;
  spec: TaskSpec;
  /** How many of the tasks that it waits for are not completed. */
  unmet: number;
  progress: Progress;
  version: number;
  createdAt: string;
}

export type ShownTask = Omit<TaskRecord, 'spec'>;

/** Leaves out the bookkeeping that only the dispatcher needs. */
export function toTask({
  id,
  projectId,
  planId,
  key,
  kind,
  outline,
  progress,
  version,
  createdAt,
}: ShownTask): Task {
  const { used, awaitedRun, awaitedTimerId, turn, queuedAt, isCancelling, workedAt, feedback, ...shown } =
    progress;
  return { id, projectId, planId, key, kind, ...outline, ...shown, version, createdAt };
}
