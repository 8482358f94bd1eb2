import type { Task } from '@muster/contracts';
import type { Node, NodeProps } from '@xyflow/react';
import type { ReactNode } from 'react';
import { TaskState, TaskTime, toneOf } from '../../tasks/task-state';
import { classes } from '../../ui/classes';
import type { Tone } from '../../ui/tones';

export type TaskNode = Node<{ task: Task; isChosen: boolean; choose: (taskId: string) => void }, 'task'>;

const FRAMES: Record<Tone, string> = {
  neutral: 'border-line-strong',
  good: 'border-line-strong',
  accent: 'border-accent ring-3 ring-accent-soft',
  warn: 'border-warn ring-3 ring-warn-soft',
  bad: 'border-bad ring-3 ring-bad-soft',
};

export function TaskCard({ data: { task, isChosen, choose } }: NodeProps<TaskNode>): ReactNode {
  const isAhead = task.status === 'blocked' || task.status === 'cancelled';
  return (
    <button
      type="button"
      title={task.title}
      aria-current={isChosen || undefined}
      onClick={() => choose(task.id)}
      className={classes(
        'pointer-events-auto flex size-full flex-col justify-center gap-1 rounded-lg border bg-raised px-3 text-left hover:bg-hover',
        FRAMES[toneOf(task)],
        isAhead && 'border-dashed text-muted',
        isChosen && 'outline-2 outline-offset-2 outline-ink',
      )}
    >
      <span className="w-full truncate font-medium">{task.title}</span>
      <span className="flex w-full items-center gap-1 text-xs text-muted">
        <TaskState task={task} />
        <span className="min-w-0 flex-1 truncate">
          {[task.agent, task.attempts > 1 && `try ${task.attempts}`]
            .map((fact) => (fact ? ` · ${fact}` : ''))
            .join('')}
        </span>
        <TaskTime task={task} />
      </span>
    </button>
  );
}
