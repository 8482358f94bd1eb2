import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries';
import { Card, Section } from '../ui/page';
import { Loaded } from '../ui/states';
import { Meter, StatusIcon } from '../ui/status';
import { Elapsed } from '../ui/time';

const MAX_OF_STATUS = 10;

export function RunningPlans({ projectId }: { projectId?: string }): ReactNode {
  const running = useApi('searchPlans', { projectId, status: 'running', limit: MAX_OF_STATUS });
  const paused = useApi('searchPlans', { projectId, status: 'paused', limit: MAX_OF_STATUS });
  const all = (
    <Link to="/plans" search={{ project: projectId }} className="text-xs text-muted hover:text-ink">
      All plans
    </Link>
  );
  return (
    <Section title="Running plans" aside={all}>
      <Card className="divide-y overflow-hidden">
        <Loaded
          query={{ ...running, data: running.data && [...running.data.items, ...(paused.data?.items ?? [])] }}
          empty={
            <p className="px-4 py-3 text-muted">
              No plan is running.{' '}
              <Link to="/plans/new" className="link">
                Start one
              </Link>{' '}
              from a sentence or a file.
            </p>
          }
        >
          {(plans) =>
            plans.map(({ id, projectId, name, status, completedCount, taskCount, createdAt }) => (
              <Link
                key={id + status}
                to="/projects/$projectId/plans/$planId"
                params={{ projectId, planId: id }}
                className="flex h-11 items-center gap-3 px-4 -outline-offset-2 hover:bg-sunken"
              >
                <StatusIcon status={status} />
                <span className="min-w-0 flex-1 truncate">
                  <span className="mr-2 font-medium">{name}</span>
                  <span className="text-muted max-sm:hidden">{projectId}</span>
                </span>
                <span className="w-14 sm:w-40">
                  <Meter label="Tasks completed" value={completedCount} max={taskCount} />
                </span>
                <span className="min-w-12 text-xs text-muted tabular-nums">
                  {completedCount} of {taskCount}
                </span>
                <span className="w-16 text-right text-xs text-muted max-sm:hidden">
                  <Elapsed from={createdAt} />
                </span>
              </Link>
            ))
          }
        </Loaded>
      </Card>
    </Section>
  );
}
