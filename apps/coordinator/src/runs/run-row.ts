import type { EventData, FinalOutcome, Run, RunLabels, RunRequest } from '@muster/contracts';
import type { NewEvent } from '@muster/platform';
import type { Requirements } from '../matching/demands';

/** The condition of the index `runs_leased`, word for word, so that the planner uses it. */
export const IS_LEASED = "status IN ('claimed', 'running', 'waiting')";

export const WAITING_FOR_SUB_AGENTS = 'Its sub-agents.';

/** Everything but the request and the agent, which can be large. */
export const RUN_COLUMNS = `runs.id, runs.seq, project_id, kind, title, agent_id, labels, requirements, priority, is_held,
  status, version, runner_id, fence, losses, cancel_requested, waiting_for, landing IS NOT NULL AS is_landing, result,
  failure, created_at, started_at, finished_at, plan_id, task_id, session_id, run_number, resumed_from, parent_run_id,
  step_count, place`;

/** Where a run comes from, if it is a sub-agent's or resumes another. */
export interface Lineage {
  sessionId: string;
  runNumber: number;
  stepCount: number;
  isSubAgent: boolean;
  parentRunId?: string;
  resumedFrom?: string;
  /** What its parent works for. */
  planId?: string;
  taskId?: string;
  executorSessionId?: string;
  runnerId?: string;
}

export interface RunOrder extends RunRequest {
  lineage?: Lineage;
}

/**
 * A run gives up its slot and its worker place while it waits for sub-agents. If it keeps its process, it then wants
 * them back, which keeps new runs from taking them, until it holds them again.
 */
export type Place = 'held' | 'given-up' | 'wanted';

export interface RunRow extends Omit<Run, 'demands' | 'error' | 'durationMs' | 'taskKey' | 'attempt'> {
  runNumber: number;
  place: Place;
  seq: number;
  labels: RunLabels | null;
  requirements: Requirements;
  isHeld: boolean;
  isLanding: boolean;
  version: number;
  losses: number;
}

export function toRun(row: RunRow): Run {
  const { seq, labels, requirements, isHeld, isLanding, version, losses, runNumber, place, ...shown } = row;
  const { startedAt, finishedAt } = row;
  return {
    ...shown,
    durationMs: startedAt && finishedAt ? Date.parse(finishedAt) - Date.parse(startedAt) : null,
    taskKey: labels?.taskKey ?? null,
    attempt: labels?.attempt ?? null,
    demands: requirements.demands,
    error: row.failure?.message ?? null,
  };
}

type RunEventType = 'run.started' | 'run.waiting' | 'run.requeued' | 'run.finished';

export function runEvent<Type extends RunEventType>(
  type: Type,
  { id, projectId, planId, version, labels, parentRunId }: RunRow,
  details: Omit<EventData<Type>, 'runId' | 'version' | 'labels'>,
): NewEvent {
  const data = {
    runId: id,
    version,
    labels: labels ?? undefined,
    parentRunId: parentRunId ?? undefined,
    ...details,
  };
  return { type, projectId, planId: planId ?? undefined, runId: id, data } as NewEvent;
}

export interface Ending {
  runId: string;
  outcome: FinalOutcome;
  place?: EventData<'run.finished'>['place'];
}
