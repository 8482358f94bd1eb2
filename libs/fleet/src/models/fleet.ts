import type { AgentStatus, Fleet, FleetAgent, FleetQuery, FleetStatus } from '@muster/contracts';

export type PageQuery = Pick<FleetQuery, 'status' | 'capability' | 'cursor' | 'limit'>;

function fleetStatusOf(count: (status: AgentStatus) => number, activeTasks: number): FleetStatus {
  const counts = {
    agents_running: count('running'),
    agents_idle: count('idle'),
    agents_busy: count('busy'),
    agents_offline: count('offline'),
    agents_error: count('error'),
    agents_stopped: count('stopped'),
  };
  const total = Object.values(counts).reduce((sum, one) => sum + one, 0);
  const unhealthy = counts.agents_error + counts.agents_offline;
  return {
    total_agents: total,
    ...counts,
    total_active_tasks: activeTasks,
    fleet_utilization: total === 0 ? 0 : counts.agents_busy / total,
    computed_at: new Date().toISOString(),
    unhealthy_agents: unhealthy,
    healthy_percentage: total === 0 ? 1 : (total - unhealthy) / total,
  };
}

/** The status counts every agent. The filters choose only which are listed. */
export function pageOfFleet(all: FleetAgent[], activeTasks: number, query: PageQuery): Fleet {
  const wanted = query.capability?.trim().toLowerCase();
  const matching = all.filter(
    ({ status, capabilities }) =>
      status === (query.status ?? status) &&
      (!wanted || capabilities.some((capability) => capability.toLowerCase() === wanted)),
  );
  const start = Number(query.cursor ?? 0);
  const end = start + query.limit;
  return {
    fleet_status: fleetStatusOf((one) => all.filter(({ status }) => status === one).length, activeTasks),
    agents: matching.slice(start, end),
    total_count: matching.length,
    next_cursor: query.limit > 0 && end < matching.length ? String(end) : null,
    warnings: [],
  };
}

/** Goes on with `more` where a page of the first part of the fleet ends. */
export function appendAgents(first: Fleet, more: FleetAgent[], query: PageQuery): Fleet {
  const start = Number(query.cursor ?? 0);
  const second = pageOfFleet(more, more.filter(({ status }) => status === 'busy').length, {
    ...query,
    cursor: String(Math.max(0, start - first.total_count)),
    limit: query.limit - first.agents.length,
  });
  const [one, other] = [first.fleet_status, second.fleet_status];
  const total = first.total_count + second.total_count;
  const end = start + query.limit;
  return {
    fleet_status: fleetStatusOf(
      (status) => one[`agents_${status}`] + other[`agents_${status}`],
      one.total_active_tasks + other.total_active_tasks,
    ),
    agents: [...first.agents, ...second.agents],
    total_count: total,
    next_cursor: query.limit > 0 && end < total ? String(end) : null,
    warnings: first.warnings,
  };
}

/** Without blanks and repeats. */
export function capabilityList(names: (string | null | undefined)[]): string[] {
  return [...new Set(names.flatMap((name) => name?.trim() || []))];
}
