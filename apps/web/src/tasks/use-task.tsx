import type { TaskDetail } from '@muster/contracts';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries';
import { Loaded } from '../ui/states';
import { useTabs } from '../ui/tabs';
import { Attempts } from './attempts';
import { Overview } from './overview';
import { Review } from './review';

const TABS = { overview: Overview, attempts: Attempts, diff: Review };

/** The parts that a task's page and its panel share. */
export function useTask(
  projectId: string,
  taskId: string,
): { task?: TaskDetail; tabs: ReactNode; content: ReactNode } {
  const query = useApi('explainTask', { projectId, taskId });
  const [tab, tabs] = useTabs('tab', { overview: 'Overview', attempts: 'Attempts', diff: 'Diff' });
  const Tab = TABS[tab];
  return {
    task: query.data?.task,
    tabs,
    content: <Loaded query={query}>{(why) => <Tab why={why} />}</Loaded>,
  };
}
