import type { Task } from '@muster/contracts';
import { useVirtualizer } from '@tanstack/react-virtual';
import { type ReactNode, useRef } from 'react';
import type { ViewProps } from './view-props';

const ROW_HEIGHT = 40;

/** A row for each task. Only those in view exist. */
export function TaskRows({
  tasks,
  chosenId,
  choose,
  children,
}: Omit<ViewProps, 'shape'> & { children: (task: Task) => ReactNode }): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count: tasks.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  });
  return (
    <div ref={scroller} className="min-h-0 flex-1 overflow-y-auto">
      <div className="relative" style={{ height: rows.getTotalSize() }}>
        {rows.getVirtualItems().map(({ index, start }) => {
          const task = tasks[index] as Task;
          return (
            <button
              key={task.id}
              type="button"
              aria-current={task.id === chosenId || undefined}
              onClick={() => choose(task.id)}
              style={{ top: start, height: ROW_HEIGHT }}
              className="absolute inset-x-0 flex items-center gap-3 border-b px-4 text-left -outline-offset-2 hover:bg-sunken aria-[current]:bg-hover md:px-6"
            >
              {children(task)}
            </button>
          );
        })}
      </div>
    </div>
  );
}
