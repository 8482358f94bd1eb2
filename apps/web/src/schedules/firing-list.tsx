import { Link } from '@tanstack/react-router';
import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Card, Section } from '../ui/page';
import { Loaded, More } from '../ui/states';
import { Status } from '../ui/status';
import { When } from '../ui/time';

interface Started {
  status: string;
  runId: string | null;
  planId: string | null;
}

interface Props<Firing> {
  projectId: string;
  query: UseInfiniteQueryResult<Firing[]>;
  describe: (firing: Firing) => { key: string | number; at: string; cause: string; note: string | null };
}

export function FiringStatus({ status }: { status: string }): ReactNode {
  return <Status status={status === 'success' ? 'succeeded' : status} />;
}

function StartedLink({
  projectId,
  firing: { runId, planId },
}: {
  projectId: string;
  firing: Started;
}): ReactNode {
  if (planId)
    return (
      <Link to="/projects/$projectId/plans/$planId" params={{ projectId, planId }} className="link">
        Plan
      </Link>
    );
  return (
    runId && (
      <Link to="/projects/$projectId/runs/$runId" params={{ projectId, runId }} className="link">
        Run
      </Link>
    )
  );
}

/** The firings of a schedule or a trigger. */
export function FiringList<Firing extends Started>({ projectId, query, describe }: Props<Firing>): ReactNode {
  return (
    <Section title="Firings">
      <Loaded query={query} empty={<Card className="p-4 text-muted">It has not fired yet.</Card>}>
        {(firings) => (
          <Card>
            <ul aria-label="Firings" className="divide-y">
              {firings.map((firing) => {
                const { key, at, cause, note } = describe(firing);
                return (
                  <li key={key} className="px-4 py-2.5">
                    <div className="flex items-center gap-3">
                      <FiringStatus status={firing.status} />
                      <span className="mr-auto truncate">{cause}</span>
                      <StartedLink projectId={projectId} firing={firing} />
                      <span className="min-w-14 text-right text-muted">
                        <When at={at} />
                      </span>
                    </div>
                    {note && <p className="mt-1 text-xs text-muted wrap-anywhere">{note}</p>}
                  </li>
                );
              })}
            </ul>
          </Card>
        )}
      </Loaded>
      <More query={query} />
    </Section>
  );
}
