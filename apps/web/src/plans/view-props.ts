import type { Task } from '@muster/contracts';
import type { Shape } from './shape';

/** What the graph, the timeline and the list are given. */
export interface ViewProps {
  tasks: Task[];
  shape: Shape;
  chosenId: string | undefined;
  choose: (taskId: string) => void;
}
