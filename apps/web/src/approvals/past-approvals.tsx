import { visibleLine } from '@muster/contracts';
import { Link } from '@tanstack/react-router';
import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePages } from '../api/queries';
import { Empty, Loaded, More } from '../ui/states';
import { Status } from '../ui/status';
import { ROW_LINK, Table } from '../ui/table';
import { When } from '../ui/time';

export function PastApprovals({ projectId }: { projectId: string | undefined }): ReactNode {
  const query = usePages('searchApprovals', { projectId, status: 'closed' });
  const empty = (
    <Empty icon={History} title="No request has been answered yet">
      Each answer is kept here, with who gave it and why.
    </Empty>
  );
  return (
    <Loaded query={query} empty={empty}>
      {(approvals) => (
        <div>
          <Table
            label="Past requests"
            rows={approvals}
            keyOf={({ id }) => id}
            columns={[
              {
                title: 'Request',
                grows: true,
                cell: ({ id, projectId, summary }) => (
                  <Link
                    to="/projects/$projectId/approvals/$approvalId"
                    params={{ projectId, approvalId: id }}
                    className={ROW_LINK}
                  >
                    {visibleLine(summary)}
                  </Link>
                ),
              },
              { title: 'Project', isDetail: true, cell: ({ projectId }) => projectId },
              { title: 'Answer', cell: ({ status }) => <Status status={status} /> },
              { title: 'By', isDetail: true, cell: ({ resolvedBy }) => resolvedBy },
              { title: 'Asked', isDetail: true, cell: ({ createdAt }) => <When at={createdAt} /> },
            ]}
          />
          <More query={query} />
        </div>
      )}
    </Loaded>
  );
}
