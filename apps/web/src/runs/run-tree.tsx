import type { Run } from '@muster/contracts';
import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAll } from '../api/queries';
import { classes } from '../ui/classes';
import { StatusIcon } from '../ui/status';
import { Elapsed } from '../ui/time';
import { doerOf, RunLink } from './links';

/** Each open branch costs a request at every change, so the branches of a larger family start closed. */
const OPEN_UP_TO = 5;

export function RunLine({ run }: { run: Run }): ReactNode {
  return (
    <RunLink
      projectId={run.projectId}
      runId={run.id}
      className="flex h-7 min-w-0 flex-1 items-center gap-2 rounded-md px-1.5 hover:bg-hover aria-[current]:bg-hover pointer-coarse:h-11"
    >
      <StatusIcon status={run.status} />
      <span className="max-w-1/2 shrink-0 truncate font-medium">{doerOf(run)}</span>
      <span className="min-w-0 flex-1 truncate text-muted" title={run.title}>
        {run.title}
      </span>
      {run.startedAt && (
        <span className="text-xs text-muted">
          <Elapsed from={run.startedAt} to={run.finishedAt} />
        </span>
      )}
    </RunLink>
  );
}

function Branch({ run, startsOpen }: { run: Run; startsOpen: boolean }): ReactNode {
  const [isOpen, setOpen] = useState(startsOpen);
  const children = useAll(
    'listRuns',
    isOpen ? { projectId: run.projectId, parentRunId: run.id } : undefined,
  ).data;
  return (
    <li>
      <div className="flex items-center">
        <RunLine run={run} />
        {!isOpen && (
          <button
            type="button"
            aria-label={`Show the sub-agents of ${doerOf(run)}`}
            className="rounded-md p-1.5 text-muted hover:bg-hover"
            onClick={() => setOpen(true)}
          >
            <ChevronRight aria-hidden className="size-3.5" />
          </button>
        )}
      </div>
      {children && children.length > 0 && <RunTree runs={children} isNested />}
    </li>
  );
}

/** `runs` are siblings, newest first. */
export function RunTree({ runs, isNested }: { runs: Run[]; isNested?: boolean }): ReactNode {
  return (
    <ul className={classes(isNested ? 'ml-3 border-l pl-1.5' : '-mx-1.5')}>
      {runs.toReversed().map((run) => (
        <Branch key={run.id} run={run} startsOpen={runs.length <= OPEN_UP_TO} />
      ))}
    </ul>
  );
}
