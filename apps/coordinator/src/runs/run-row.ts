import type { EventData, Outcome, Run, RunLabels } from '@muster/contracts';
import type { NewEvent } from '@muster/platform';
import type { Requirements } from '../matching/demands';

/** The condition of the index `runs_leased`, word for word, so that the planner uses it. */
export const IS_LEASED = "status IN ('claimed', 'running', 'waiting')";

/** Everything but the request and the agent, which can be large. */
export const RUN_COLUMNS = `runs.id, runs.seq, project_id, kind, title, agent_id, labels, requirements, priority, is_held,
  status, version, runner_id, fence, losses, cancel_requested, waiting_for, landing IS NOT NULL AS is_landing, result,
  failure, created_at, started_at, finished_at`;

export interface RunRow extends Omit<Run, 'demands' | 'error' | keyof RunLabels> {
  seq: number;
  labels: RunLabels | null;
  requirements: Requirements;
  isHeld: boolean;
  isLanding: boolean;
  version: number;
  losses: number;
}

export function toRun(row: RunRow): Run {
  const { seq, labels, requirements, isHeld, isLanding, version, losses, ...shown } = row;
  return {
    ...shown,
    planId: labels?.planId ?? null,
    taskId: labels?.taskId ?? null,
    taskKey: labels?.taskKey ?? null,
    attempt: labels?.attempt ?? null,
    demands: requirements.demands,
    error: row.failure?.message ?? null,
  };
}

type RunEventType = 'run.started' | 'run.waiting' | 'run.requeued' | 'run.finished';

export function runEvent<Type extends RunEventType>(
  type: Type,
  { id, projectId, version, labels }: RunRow,
  details: Omit<EventData<Type>, 'runId' | 'version' | 'labels'>,
): NewEvent {
  const data = { runId: id, version, labels: labels ?? undefined, ...details };
  return { type, projectId, planId: labels?.planId, runId: id, data } as NewEvent;
}

export interface Ending {
  runId: string;
  outcome: Outcome;
  place?: EventData<'run.finished'>['place'];
}
