import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Plus, SearchX, SquareKanban } from 'lucide-react';
import type { ReactNode } from 'react';
import { useIsAllowed } from '../api/actions';
import { ask, useAll, useApi } from '../api/queries';
import { useProjectId, useSearchParam } from '../api/url';
import { TaskDialog } from '../tasks/task-panel';
import { Button } from '../ui/button';
import { Page } from '../ui/page';
import { Empty, Failure, Loaded } from '../ui/states';
import { type BoardColumn, withChanges } from './columns';
import { FilterBar, useFilters } from './filters';
import { Lanes, WholeLane } from './lanes';
import { NewTask } from './new-task';
import { useAssignment } from './use-assignment';

export function Board(): ReactNode {
  const projectId = useProjectId();
  const [isNew, setNew] = useSearchParam('new');
  const [taskId, openTask] = useSearchParam('task');
  const { query, page, isFiltered } = useFilters();
  const input = { projectId, ...query };
  const board = useQuery({
    queryKey: ['getBoard', input],
    queryFn: ({ signal }) => ask('getBoard', input, { signal }),
    placeholderData: keepPreviousData,
  });
  const agents = useAll('listAgents', { projectId });
  const plans = useApi('listPlans', { projectId }).data?.items ?? [];
  const assignment = useAssignment(projectId);
  const context = {
    assignment,
    agentNames: new Map(agents.data?.map(({ id, name }) => [id, name])),
    planNames: new Map(plans.map(({ id, name }) => [id, name])),
  };
  const add = (
    <Button look="primary" icon={Plus} disabled={!useIsAllowed('createTask')} onClick={() => setNew('task')}>
      New task
    </Button>
  );

  const show = (columns: BoardColumn[]): ReactNode => {
    const [only, ...others] = columns;
    if (only && columns.some(({ count }) => count > 0))
      return others.length > 0 ? (
        <Lanes columns={columns} context={context} />
      ) : (
        <WholeLane column={only} page={page} context={context} />
      );
    if (agents.error) return <Failure error={agents.error} onRetry={agents.refetch} />;
    if (isFiltered) return <Empty icon={SearchX} title="No task fits these filters" />;
    return (
      <Empty
        icon={SquareKanban}
        title="No tasks yet"
        action={add}
        command={`muster tasks add "Fix the login" --project ${projectId}`}
      >
        Add a task and give it to an agent. The tasks of this project's plans show here too.
      </Empty>
    );
  };
  return (
    <Page title="Board" fills actions={add} toolbar={<FilterBar {...context} />}>
      <Loaded query={board}>{({ columns }) => show(withChanges(columns, assignment.changes))}</Loaded>
      {taskId && <TaskDialog projectId={projectId} taskId={taskId} onClose={() => openTask(undefined)} />}
      {isNew && <NewTask plans={plans} onClose={() => setNew(undefined)} />}
    </Page>
  );
}
