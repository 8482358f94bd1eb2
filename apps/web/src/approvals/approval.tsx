import { useParams } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries';
import { Page } from '../ui/page';
import { Loaded } from '../ui/states';
import { Status } from '../ui/status';
import { ApprovalCard } from './approval-card';

export function ApprovalView(): ReactNode {
  const query = useApi('getApproval', useParams({ from: '/projects/$projectId/approvals/$approvalId' }));
  return (
    <Page
      title="Request"
      trail={[{ label: 'Approvals', link: { to: '/approvals' } }]}
      badge={query.data && <Status status={query.data.status} />}
    >
      <div className="mx-auto w-full max-w-3xl">
        <Loaded query={query}>{(approval) => <ApprovalCard approval={approval} />}</Loaded>
      </div>
    </Page>
  );
}
