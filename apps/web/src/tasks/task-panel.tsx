import { Link } from '@tanstack/react-router';
import { Maximize2, X } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { Button, buttonClasses } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { TaskActions } from './task-actions';
import { TaskState } from './task-state';
import { useTask } from './use-task';

interface Props {
  projectId: string;
  taskId: string;
  onClose: () => void;
}

function Content({ projectId, taskId, onClose }: Props): ReactNode {
  const { task, tabs, content } = useTask(projectId, taskId);
  return (
    <>
      <div className="flex items-center gap-2 py-2 pr-2 pl-4">
        <h2 className="truncate font-semibold" title={task?.title}>
          {task?.title ?? 'Task'}
        </h2>
        <span className="mr-auto shrink-0 text-xs">{task && <TaskState task={task} />}</span>
        <Link
          to="/projects/$projectId/tasks/$taskId"
          params={{ projectId, taskId }}
          search={({ tab }: { tab?: string }) => ({ tab })}
          aria-label="Open as a page"
          title="Open as a page"
          className={buttonClasses('quiet', true)}
        >
          <Maximize2 aria-hidden className="size-3.5" />
        </Link>
        <Button look="quiet" icon={X} label="Close" onClick={onClose} />
      </div>
      <div className="flex flex-wrap items-center gap-2 border-b px-4 pb-2">
        <div className="mr-auto">{tabs}</div>
        {task && <TaskActions task={task} />}
      </div>
      <div tabIndex={0} className="relative min-h-0 flex-1 overflow-y-auto -outline-offset-2">
        <div className="flex flex-col gap-5 p-4">{content}</div>
      </div>
    </>
  );
}

/** Beside a view, in a flex row. It takes the focus, and Escape gives it back. */
export function TaskPanel(props: Props): ReactNode {
  const panel = useRef<HTMLElement>(null);
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    panel.current?.focus();
    return () => void (document.activeElement === document.body && opener?.focus({ preventScroll: true }));
  }, []);
  return (
    <aside
      ref={panel}
      tabIndex={-1}
      aria-label="Task"
      // A dialog's keys rise through React's tree too.
      onKeyDown={({ key, target, currentTarget }) =>
        key === 'Escape' && currentTarget.contains(target as Node) && props.onClose()
      }
      className="flex w-full min-w-0 shrink-0 flex-col bg-page outline-none lg:w-[min(32rem,50%)] lg:border-l 2xl:w-2xl"
    >
      <Content {...props} />
    </aside>
  );
}

/** Over a view. */
export function TaskDialog(props: Props): ReactNode {
  return (
    <Dialog title="Task" place="right" isBare onClose={props.onClose}>
      <Content {...props} />
    </Dialog>
  );
}
