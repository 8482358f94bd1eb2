import type { Run } from '@muster/contracts';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';

interface Props {
  projectId: string;
  runId: string;
  search?: Record<string, string>;
  className?: string;
  children: ReactNode;
}

export function RunLink({ projectId, runId, className = 'link', ...rest }: Props): ReactNode {
  return (
    <Link
      to="/projects/$projectId/runs/$runId"
      params={{ projectId, runId }}
      className={className}
      {...rest}
    />
  );
}

const KINDS: Record<Run['kind'], string> = {
  command: 'Command',
  prompt: 'Coding agent',
  verify: 'Checks',
  branch: 'Branch',
  merge: 'Merge',
  publish: 'Publish',
};

/** Who or what does the work. */
export function doerOf({ agentId, kind }: Run): string {
  return kind === 'prompt' ? (agentId ?? KINDS.prompt) : KINDS[kind];
}
