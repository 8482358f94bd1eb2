import { AUTO_AGENT } from '@muster/contracts';
import { Bot, Check, Sparkles, UserPlus, UserX } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { useIsAllowed } from '../api/actions';
import { useAll } from '../api/queries';
import { useProjectId } from '../api/url';
import { Menu, MenuItem } from '../ui/menu';
import { Status } from '../ui/status';
import { type TaskCard, UNCONFIRMED } from './columns';
import type { Assignment } from './use-assignment';

interface Props {
  task: TaskCard;
  assignment: Assignment;
}

function Choices({ task, assignment: { assign } }: Props): ReactNode {
  const projectId = useProjectId();
  const agents = useAll('listAgents', { projectId }).data ?? [];
  const info = useAll('listAgentInfo', { projectId });
  const doings = new Map(info.data?.map((each) => [each.agentId, each]));
  const disabled = task.version === UNCONFIRMED;
  const isAtWork = (id: string): boolean => id === task.assignee && task.status === 'in-progress';
  return (
    <div className="w-72 max-w-[calc(100vw-2rem)]">
      <MenuItem disabled={disabled} onSelect={() => assign(task, AUTO_AGENT)}>
        <Sparkles aria-hidden className="size-3.5 text-accent" />
        Let Muster choose
      </MenuItem>
      {task.assignee && (
        <MenuItem disabled={disabled} onSelect={() => assign(task, null)}>
          <UserX aria-hidden className="size-3.5 text-muted" />
          Unassign
        </MenuItem>
      )}
      {agents.map(({ id, name, role, stopped }) => {
        const Icon = id === task.assignee ? Check : Bot;
        const status = stopped ? 'stopped' : doings.get(id)?.status;
        return (
          <MenuItem
            key={id}
            disabled={disabled}
            textValue={name}
            title={doings.get(id)?.task}
            onSelect={() => isAtWork(id) || assign(task, id)}
          >
            <Icon aria-hidden className="size-3.5 shrink-0 text-muted" />
            <span className="flex-1 truncate">
              {name} <span className="text-xs text-muted">{role}</span>
            </span>
            {status && <Status status={status} />}
          </MenuItem>
        );
      })}
      {info.error && <p className="px-2 py-1.5 text-xs text-bad">{info.error.message}</p>}
    </div>
  );
}

export function AssigneeMenu({ task, assignment, name }: Props & { name: string | null }): ReactNode {
  const isAllowed = useIsAllowed('assignTask') && task.status !== 'completed';
  const button = useRef<HTMLButtonElement>(null);
  const isChanged = assignment.changes.has(task.id);
  // A card that moves to another column is made anew, and the keyboard should follow it.
  useEffect(() => {
    if (isChanged && document.activeElement === document.body) button.current?.focus({ preventScroll: true });
  }, [isChanged]);

  if (!isAllowed && !name) return null;
  const Icon = name ? (task.assignee === AUTO_AGENT ? Sparkles : Bot) : UserPlus;
  const trigger = (
    <button
      ref={button}
      type="button"
      disabled={!isAllowed}
      aria-label={name ? `Assigned to ${name}` : 'Assign'}
      className="relative ml-auto flex h-6 max-w-32 shrink-0 items-center gap-1 rounded-full border px-2 text-xs text-muted not-disabled:hover:bg-hover pointer-coarse:h-9"
    >
      <Icon aria-hidden className="size-3 shrink-0" />
      <span className={name ? 'truncate text-ink' : undefined}>{name ?? 'Assign'}</span>
    </button>
  );
  return (
    <Menu trigger={trigger}>
      <Choices task={task} assignment={assignment} />
    </Menu>
  );
}
