import type { Agent } from '@muster/contracts';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';

export function AgentLink({
  agent: { projectId, id, name },
  className,
}: {
  agent: Agent;
  className: string;
}): ReactNode {
  return (
    <Link to="/projects/$projectId/team/$agentId" params={{ projectId, agentId: id }} className={className}>
      {name}
    </Link>
  );
}
