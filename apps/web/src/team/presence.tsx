import type { Agent, Heartbeat, Run } from '@muster/contracts';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useAll } from '../api/queries';
import { Badge, Status } from '../ui/status';
import { When } from '../ui/time';

export interface Presence {
  agent: Agent;
  /** An internal agent has no heartbeat. */
  status: Heartbeat['status'] | undefined;
  runs: Run[];
}

export function usePresence(projectId: string): (agent: Agent) => Presence {
  const heartbeats = useAll('listHeartbeats', { projectId }).data;
  const running = useAll('listRuns', { projectId, status: 'running' }).data ?? [];
  const waiting = useAll('listRuns', { projectId, status: 'waiting' }).data ?? [];
  const statuses = new Map(heartbeats?.map(({ agentId, status }) => [agentId, status]));
  const runs = [...running, ...waiting];
  return (agent) => ({
    agent,
    status: statuses.get(agent.id),
    runs: runs.filter(({ agentId }) => agentId === agent.id),
  });
}

export function Pulse({ agent, status }: Presence): ReactNode {
  if (agent.stopped) return <Status status="stopped" />;
  if (status === 'waiting-for-boss') return <Badge tone="warn">Needs approval</Badge>;
  if (status) return <Status status={status} />;
  return agent.visibility === 'internal' && <Badge>Internal</Badge>;
}

/** What it does now, or else when it last did anything. */
export function Doing({
  agent: { projectId, lastActiveAt },
  status,
  runs: [run, ...more],
}: Presence): ReactNode {
  if (run)
    return (
      <Link
        to="/projects/$projectId/runs/$runId"
        params={{ projectId, runId: run.id }}
        title={run.title}
        className="relative block truncate py-1 text-accent hover:underline"
      >
        {more.length > 0 && `1 of ${more.length + 1}: `}
        {run.title}
      </Link>
    );
  const why =
    status === 'offline' ? 'No runner suits it' : status === 'blocked' ? 'Its run waits to start' : undefined;
  return (
    <span className="block truncate py-1 text-muted">
      {why ??
        (lastActiveAt ? (
          <>
            Active <When at={lastActiveAt} />
          </>
        ) : (
          'Has not run yet'
        ))}
    </span>
  );
}
