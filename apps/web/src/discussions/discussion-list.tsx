import type { DiscussionSummary } from '@muster/contracts';
import { Link } from '@tanstack/react-router';
import { Plus, Scale } from 'lucide-react';
import type { ReactNode } from 'react';
import { useIsAllowed } from '../api/actions';
import { usePages } from '../api/queries';
import { useProjectId, useSearchParam } from '../api/url';
import { Button } from '../ui/button';
import { Page } from '../ui/page';
import { Empty, Loaded, More } from '../ui/states';
import { Status } from '../ui/status';
import { type Column, ROW_LINK, Table } from '../ui/table';
import { useTabs } from '../ui/tabs';
import { When } from '../ui/time';
import { StartDiscussion } from './start-discussion';

const TABS = {
  all: 'All',
  open: 'Open',
  deadlocked: 'Deadlocked',
  decided: 'Decided',
  cancelled: 'Cancelled',
};
const COLUMNS: Column<DiscussionSummary>[] = [
  {
    title: 'Question',
    grows: true,
    cell: ({ projectId, id, topic }) => (
      <Link
        to="/projects/$projectId/discussions/$discussionId"
        params={{ projectId, discussionId: id }}
        className={ROW_LINK}
      >
        {topic}
      </Link>
    ),
  },
  { title: 'Status', cell: ({ status }) => <Status status={status} /> },
  {
    title: 'Participants',
    isDetail: true,
    cell: ({ agents }) => <div className="max-w-56 truncate">{agents.join(', ')}</div>,
  },
  { title: 'Round', isDetail: true, cell: ({ round, rounds }) => `${round} of ${rounds}` },
  { title: 'Updated', isDetail: true, alignsRight: true, cell: ({ updatedAt }) => <When at={updatedAt} /> },
];

export function DiscussionList(): ReactNode {
  const projectId = useProjectId();
  const [tab, tabs] = useTabs('status', TABS);
  const [isStarting, setStarting] = useSearchParam('new');
  const discussions = usePages('searchDiscussions', { projectId, status: tab === 'all' ? undefined : tab });
  const isAllowed = useIsAllowed('createDiscussion');
  const empty =
    tab === 'all' ? (
      <Empty
        icon={Scale}
        title="No discussions yet"
        command={`muster discuss "REST or gRPC?" --agents A,B --project ${projectId}`}
      >
        Several agents propose, argue and vote on a question. The decision becomes project knowledge.
      </Empty>
    ) : (
      <Empty icon={Scale} title={`No ${tab} discussions`} />
    );
  return (
    <Page
      title="Discussions"
      toolbar={tabs}
      actions={
        <Button look="primary" icon={Plus} disabled={!isAllowed} onClick={() => setStarting('1')}>
          Start a discussion
        </Button>
      }
    >
      <Loaded query={discussions} empty={empty}>
        {(rows) => <Table label="Discussions" rows={rows} keyOf={({ id }) => id} columns={COLUMNS} />}
      </Loaded>
      <More query={discussions} />
      {isStarting && <StartDiscussion projectId={projectId} onClose={() => setStarting(undefined)} />}
    </Page>
  );
}
