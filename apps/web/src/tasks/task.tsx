import { type LinkProps, useParams } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries';
import { Page } from '../ui/page';
import { TaskActions } from './task-actions';
import { TaskState } from './task-state';
import { useTask } from './use-task';

export function TaskView(): ReactNode {
  const { projectId, taskId } = useParams({ from: '/projects/$projectId/tasks/$taskId' });
  const { task, tabs, content } = useTask(projectId, taskId);
  const planId = task?.planId;
  const plan = useApi('searchPlans', planId ? { projectId, idPrefix: planId } : undefined).data?.items[0];
  const above: { label: string; link: LinkProps } = planId
    ? {
        label: plan?.name ?? 'Plan',
        link: { to: '/projects/$projectId/plans/$planId', params: { projectId, planId } },
      }
    : { label: 'Board', link: { to: '/projects/$projectId/board', params: { projectId } } };
  return (
    <Page
      title={task?.title ?? 'Task'}
      trail={task && [above]}
      badge={task && <TaskState task={task} />}
      actions={task && <TaskActions task={task} />}
      toolbar={task && tabs}
    >
      {content}
    </Page>
  );
}
