import type { Approval } from '@muster/contracts';
import { ShieldCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useApi, usePages } from '../api/queries';
import { Button } from '../ui/button';
import { plural } from '../ui/numbers';
import { Empty, Loaded, More } from '../ui/states';
import { ApprovalCard } from './approval-card';

/** `open` is undefined once it has left the list. Then it is read by itself, to show what became of it. */
function KeptCard({ first, open }: { first: Approval; open: Approval | undefined }): ReactNode {
  const address = { projectId: first.projectId, approvalId: first.id };
  const settled = useApi('getApproval', open ? undefined : address).data;
  return <ApprovalCard approval={open ?? settled ?? first} />;
}

/** An answered request keeps its place, and a new one goes last, so that none slides under a finger. */
function Queue({ open }: { open: Approval[] }): ReactNode {
  const [shown, setShown] = useState(open);
  const shownIds = new Set(shown.map(({ id }) => id));
  const added = open.filter(({ id }) => !shownIds.has(id));
  if (added.length > 0) setShown([...shown, ...added]);
  const openById = new Map(open.map((approval) => [approval.id, approval]));

  if (shown.length === 0)
    return (
      <Empty
        icon={ShieldCheck}
        title="Nothing waits for an answer"
        command={'muster tasks add "Deploy" --command ./deploy.sh --approval before'}
      >
        An agent asks here before it goes beyond its permissions. So does a task with a gate.
      </Empty>
    );
  return (
    <>
      <div className="flex h-8 items-center justify-between pointer-coarse:h-11">
        <p role="status" className="text-muted">
          {open.length > 0 ? plural(open.length, 'open request') : 'All answered'}
        </p>
        {shown.length > open.length && (
          <Button look="quiet" onClick={() => setShown(open)}>
            Clear answered
          </Button>
        )}
      </div>
      {shown.map((first) => (
        <KeptCard key={first.id} first={first} open={openById.get(first.id)} />
      ))}
    </>
  );
}

export function OpenApprovals({ projectId }: { projectId: string | undefined }): ReactNode {
  const query = usePages('searchApprovals', { projectId });
  return (
    <div className="mx-auto flex w-full max-w-3xl flex-col gap-3">
      <Loaded query={query}>{(open) => <Queue open={open} />}</Loaded>
      <More query={query} />
    </div>
  );
}
