import type { Plan, PlanSummary, Task } from '@muster/contracts';

/** The latest that the feed has said of a plan and its tasks. */
export interface Heard {
  plan?: PlanSummary;
  tasks: ReadonlyMap<string, Task>;
}

export function newerOf<Item extends { version: number }>(known: Item | undefined, other: Item): Item {
  return known && known.version >= other.version ? known : other;
}

/** Events and reads come in any order, so the higher version wins. A task that has not changed stays the same object. */
export function withHeard(read: Plan, heard: Heard): Plan {
  const byId = new Map([...read.steps, ...read.tasks].map((task) => [task.id, task]));
  for (const task of heard.tasks.values()) byId.set(task.id, newerOf(byId.get(task.id), task));
  const isStep = ({ kind }: Task): boolean => kind === 'branch' || kind === 'checkpoint';
  const tasks = [...byId.values()].filter((task) => !isStep(task));
  return {
    ...newerOf<PlanSummary>(read, heard.plan ?? read),
    tasks,
    steps: [...byId.values()].filter(isStep),
    taskCount: tasks.length,
    completedCount: tasks.filter(({ status }) => status === 'completed').length,
  };
}
