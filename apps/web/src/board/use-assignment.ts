import { messageOf } from '@muster/contracts';
import { useState } from 'react';
import { ask, queryClient } from '../api/queries';
import { toast } from '../ui/toasts';
import { predictAssignment, type TaskCard } from './columns';

export interface Assignment {
  /** What has been assigned here, by the task's id: as predicted, and then as the server answered. */
  changes: ReadonlyMap<string, TaskCard>;
  assign: (task: TaskCard, assignee: string | null) => void;
}

export function useAssignment(projectId: string): Assignment {
  const [changes, setChanges] = useState<Assignment['changes']>(new Map());
  const show = (task: TaskCard): void => setChanges((before) => new Map(before).set(task.id, task));
  const assign = (task: TaskCard, assignee: string | null): void => {
    show(predictAssignment(task, assignee));
    void ask('assignTask', { projectId, taskId: task.id, assignee })
      .then(show, (error: unknown) => {
        show(task);
        toast(`“${task.title}” was not ${assignee ? 'assigned' : 'unassigned'}. ${messageOf(error)}`, 'bad');
      })
      .finally(() => void queryClient.invalidateQueries());
  };
  return { changes, assign };
}
