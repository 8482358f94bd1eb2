import { PLAN_STATUSES, type PlanSummary } from '@muster/contracts';
import { Link } from '@tanstack/react-router';
import { Plus, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePages } from '../api/queries';
import { buttonClasses } from '../ui/button';
import { Page } from '../ui/page';
import { useProjectFilter } from '../ui/project-filter';
import { Empty, Loaded, More } from '../ui/states';
import { lookOf, Meter, Status, StatusIcon } from '../ui/status';
import { type Column, ROW_LINK, Table } from '../ui/table';
import { useTabs } from '../ui/tabs';
import { Elapsed, When } from '../ui/time';

const COLUMNS: Column<PlanSummary>[] = [
  {
    title: 'Plan',
    grows: true,
    cell: ({ projectId, id, name, status }) => (
      <span className="flex items-center gap-2">
        <span className="lg:hidden">
          <StatusIcon status={status} />
        </span>
        <Link
          to="/projects/$projectId/plans/$planId"
          params={{ projectId, planId: id }}
          className={`${ROW_LINK} truncate`}
        >
          {name}
        </Link>
      </span>
    ),
  },
  { title: 'Status', isDetail: true, cell: ({ status }) => <Status status={status} /> },
  {
    title: 'Tasks',
    cell: ({ completedCount, taskCount, status }) => (
      <span className="flex items-center gap-2 text-xs text-muted tabular-nums">
        <span className="w-12 sm:w-28">
          <Meter label="Tasks completed" value={completedCount} max={taskCount} tone={lookOf(status).tone} />
        </span>
        {completedCount} of {taskCount}
      </span>
    ),
  },
  { title: 'Project', isDetail: true, cell: ({ projectId }) => projectId },
  { title: 'Started', isDetail: true, cell: ({ createdAt }) => <When at={createdAt} /> },
  {
    title: 'Time',
    isDetail: true,
    alignsRight: true,
    cell: (plan) => <Elapsed from={plan.createdAt} to={plan.finishedAt} />,
  },
];

export function PlanList(): ReactNode {
  const [projectId, projectFilter] = useProjectFilter();
  const [tab, tabs] = useTabs('status', {
    all: 'All',
    running: 'Running',
    paused: 'Paused',
    completed: 'Completed',
    failed: 'Failed',
    cancelled: 'Cancelled',
  });
  const status = PLAN_STATUSES.find((one) => one === tab);
  const plans = usePages('searchPlans', { projectId, status });
  const start = (label: string): ReactNode => (
    <Link to="/plans/new" search={{ project: projectId }} className={buttonClasses('primary')}>
      <Plus aria-hidden className="size-3.5" />
      {label}
    </Link>
  );
  const empty = status ? (
    <Empty icon={Workflow} title={`No ${status} plans`}>
      Choose All to see the others.
    </Empty>
  ) : (
    <Empty
      icon={Workflow}
      title="No plans yet"
      action={start('Start a plan')}
      command='muster do "add a health check" --repo .'
    >
      A plan is a graph of tasks that agents carry out. Describe a change, or bring a plan file.
    </Empty>
  );
  return (
    <Page
      title="Plans"
      actions={start('New plan')}
      toolbar={
        <>
          {tabs}
          <div className="ml-auto">{projectFilter}</div>
        </>
      }
    >
      <Loaded query={plans} empty={empty}>
        {(rows) => <Table label="Plans" rows={rows} keyOf={({ id }) => id} columns={COLUMNS} />}
      </Loaded>
      <More query={plans} />
    </Page>
  );
}
