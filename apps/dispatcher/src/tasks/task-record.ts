import { type Demands, type Task, type TaskKind, uuidSchema } from '@muster/contracts';
import type { Progress, Rules } from '../attempts/progress';
import type { Brief } from '../attempts/prompts';
import { type PlanRecord, type PlanSettings, poolIdOf } from '../plans/plan-record';

/** What a task is to do. It never changes, and can be large. */
export interface TaskSpec extends Rules {
  command?: string;
  prompt?: string;
  brief?: Brief;
  verify: string[];
  demands: Demands;
  env?: Record<string, string>;
  timeoutSeconds?: number;
  /** Where a task of the pool works. A plan says it for all of its own. */
  home?: Pick<PlanSettings, 'origin' | 'repository'>;
}

export interface TaskRecord {
  id: string;
  projectId: string;
  planId: string;
  key: string;
  kind: TaskKind;
  outline: Pick<
    Task,
    'title' | 'dependsOn' | 'parent' | 'parentTaskId' | 'priority' | 'urgency' | 'createdBy'
  >;
  spec: TaskSpec;
  /** How many of the tasks that it waits for are not completed. */
  unmet: number;
  progress: Progress;
  version: number;
  createdAt: string;
}

export type ShownTask = Omit<TaskRecord, 'spec'>;

export function isUuid(reference: string): boolean {
  return uuidSchema.safeParse(reference).success;
}

export function defaultKeyOf(taskId: string): string {
  return taskId.slice(0, 8);
}

export function settingsOf({ settings }: PlanRecord, { spec }: TaskRecord): PlanSettings {
  return spec.home ? { ...settings, ...spec.home } : settings;
}

/** Field by field, so that the dispatcher's bookkeeping, and a claim's id with it, stays here. */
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
  const { status, attempts, stage, waitingFor, runId, stageRunId, verified, result, error } = progress;
  const { assignedTo, claimedBy, claimedAt, claim, isPooled, isAttached, startedAt, completedAt } = progress;
  return {
    ...{ id, projectId, planId: planId === poolIdOf(projectId) ? null : planId, key, kind, ...outline },
    stage: stage === 'approval' ? null : stage,
    ...{ status, attempts, waitingFor, runId, stageRunId, verified, result, error },
    ...{ assignedTo, assignee: assignedTo, agent: assignedTo, isAvailable: isPooled && !assignedTo },
    ...{ claimedBy, claimedAt, claimExpiresAt: claim?.expiresAt ?? null, isAttached },
    ...{ version, createdAt, startedAt, completedAt },
  };
}
