import type { AgentStatus, FleetAgent, PerformanceMetrics } from '@muster/contracts';
import { capabilityList } from './fleet';

/** A Muster agent has no process of its own, so its state follows from these. */
export interface AgentFacts {
  uuid: string;
  projectId: string;
  id: string;
  name: string | null;
  role: string | null;
  executor: string;
  /** What it declares, and what is discovered. */
  capabilities: (string | undefined)[];
  stopped: boolean;
  /** A runner that could take its work is online. */
  isServed: boolean;
  /** The foremost of its unfinished runs. */
  openRun: { id: string; title: string; taskId: string | null; startedAt: string | null } | null;
  /** How many of its runs a runner holds. */
  activeRuns: number;
  lastRun: { failure: string | null; finishedAt: string } | null;
  createdAt: string;
  /** When it was last changed, stopped or started. */
  updatedAt: string;
}

function statusOf({ stopped, isServed, openRun, activeRuns, lastRun, updatedAt }: AgentFacts): AgentStatus {
  if (stopped) return 'stopped';
  if (activeRuns > 0) return 'busy';
  if (!isServed) return 'offline';
  if (openRun) return lastRun || openRun.startedAt ? 'busy' : 'running';
  // Whoever has changed or restarted it since has seen to the failure.
  return lastRun && lastRun.failure !== null && lastRun.finishedAt > updatedAt ? 'error' : 'idle';
}

export function performanceOf(completed = 0, failed = 0, seconds: number | null = null): PerformanceMetrics {
  return {
    tasks_completed: completed,
    tasks_failed: failed,
    task_completion_rate: completed + failed === 0 ? null : completed / (completed + failed),
    average_duration_seconds: seconds === null ? null : Math.round(seconds * 1000) / 1000,
  };
}

const latest = (...times: (string | null | undefined)[]): string | undefined =>
  times
    .filter((time) => typeof time === 'string')
    .sort()
    .at(-1);

export function musterAgent(facts: AgentFacts): FleetAgent {
  const { projectId, id, openRun, lastRun, createdAt } = facts;
  const status = statusOf(facts);
  const workedAt = latest(lastRun?.finishedAt, openRun?.startedAt);
  // A change to an agent that has worked counts as activity, which keeps the three times in order.
  const updatedAt = latest(createdAt, facts.updatedAt, workedAt) ?? createdAt;
  const metadata = {
    source: 'muster',
    name: facts.name,
    role: facts.role,
    executor: facts.executor,
    run_id: openRun?.id,
    task_id: openRun?.taskId,
    error: status === 'error' && lastRun?.failure,
  };
  return {
    id: facts.uuid,
    user: projectId,
    workspace_id: `${projectId}/${id}`,
    workspace_name: id,
    status,
    created_at: createdAt,
    updated_at: updatedAt,
    last_activity_at: workedAt ? updatedAt : null,
    capabilities: capabilityList(facts.capabilities),
    current_assignment: openRun?.title ?? null,
    connected: facts.isServed || facts.activeRuns > 0,
    metadata: textFields(metadata),
    performance_metrics: performanceOf(),
  };
}

/** The fields that hold any text. */
export function textFields(fields: Record<string, unknown>): Record<string, string> {
  const entries = Object.entries(fields);
  return Object.fromEntries(
    entries.flatMap(([name, text]) => (text && typeof text === 'string' ? [[name, text]] : [])),
  );
}
