import type { Output } from '@muster/contracts';

export type BoardColumn = Output<'getBoard'>['columns'][number];
export type TaskCard = BoardColumn['tasks'][number];

/** Newer than anything the server has, so no read undoes a change that is on its way. */
export const UNCONFIRMED = Infinity;

/** What the server will make of an assignment: an agent starts unless the task is blocked, and unassigning moves nothing. */
export function predictAssignment(task: TaskCard, assignee: string | null): TaskCard {
  const status = assignee !== null && task.status !== 'blocked' ? 'in-progress' : task.status;
  const isMoved = status !== task.status;
  return {
    ...task,
    assignee,
    status,
    ...(isMoved && { waitingFor: null, error: null }),
    version: UNCONFIRMED,
  };
}

/** The board with each card replaced by its changed copy, for as long as that is the newer. */
export function withChanges(columns: BoardColumn[], changes: ReadonlyMap<string, TaskCard>): BoardColumn[] {
  const newest = (task: TaskCard): TaskCard => {
    const changed = changes.get(task.id);
    return changed && changed.version > task.version ? changed : task;
  };
  return columns.map(({ status, count, tasks }) => {
    const others = columns.flatMap((column) => (column.status === status ? [] : column.tasks));
    const shown = [...others, ...tasks].map(newest).filter((task) => task.status === status);
    return { status, count: count - tasks.length + shown.length, tasks: shown };
  });
}
