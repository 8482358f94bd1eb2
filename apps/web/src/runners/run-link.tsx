import type { Run } from '@muster/contracts';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';

export function RunLink({ run: { id, projectId, title, taskKey, agentId } }: { run: Run }): ReactNode {
  return (
    <Link
      to="/projects/$projectId/runs/$runId"
      params={{ projectId, runId: id }}
      className="group block min-w-0 truncate"
    >
      <span className="font-medium group-hover:underline">{title}</span>
      <span className="ml-2 text-muted">{[projectId, taskKey, agentId].filter(Boolean).join(' · ')}</span>
    </Link>
  );
}
