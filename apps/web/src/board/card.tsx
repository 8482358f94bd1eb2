import { AUTO_AGENT, isFinished, STAGE_DOINGS } from '@muster/contracts';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { classes } from '../ui/classes';
import { Badge, sentenceCase } from '../ui/status';
import { AssigneeMenu } from './assignee-menu';
import type { TaskCard } from './columns';
import type { Assignment } from './use-assignment';

export interface CardContext {
  assignment: Assignment;
  agentNames: Map<string, string>;
  planNames: Map<string, string>;
}

function noteOn({ status, error, isAvailable, waitingFor, claimedBy, stage }: TaskCard): string | null {
  if (isFinished(status)) return status === 'failed' ? error : null;
  if (isAvailable) return null;
  if (waitingFor) return status === 'blocked' ? waitingFor : `Waiting: ${waitingFor}`;
  if (status === 'claimed') return `Claimed by ${claimedBy}.`;
  return stage && stage !== 'execute' ? STAGE_DOINGS[stage] : null;
}

export function Card({
  task,
  assignment,
  agentNames,
  planNames,
}: CardContext & { task: TaskCard }): ReactNode {
  const { id, title, planId, assignee, urgency, priority, attempts, status } = task;
  const note = noteOn(task);
  const name =
    assignee === AUTO_AGENT ? 'Muster chooses' : assignee && (agentNames.get(assignee) ?? assignee);
  const badges = isFinished(status)
    ? []
    : [
        urgency !== 'normal' && (
          <Badge key="urgency" tone={urgency === 'critical' ? 'bad' : 'warn'}>
            {sentenceCase(urgency)}
          </Badge>
        ),
        priority !== 0 && <Badge key="priority">{priority > 0 ? 'High' : 'Low'} priority</Badge>,
        attempts > 1 && <Badge key="attempt">Attempt {attempts}</Badge>,
      ].filter(Boolean);
  return (
    <li className="relative flex min-w-0 flex-col gap-1.5 rounded-lg border bg-raised p-2.5 shadow-xs hover:border-line-strong">
      <Link
        to="."
        search={(search: object) => ({ ...search, task: id, tab: undefined })}
        className="line-clamp-3 font-medium wrap-anywhere after:absolute after:inset-0"
      >
        {title}
      </Link>
      {note && (
        <p
          className={classes(
            'line-clamp-2 text-xs wrap-anywhere',
            status === 'failed' ? 'text-bad' : 'text-muted',
          )}
        >
          {note}
        </p>
      )}
      {badges.length > 0 && <div className="flex flex-wrap gap-1">{badges}</div>}
      <div className="mt-auto flex min-h-6 items-center gap-2">
        <span className="truncate text-xs text-muted">
          {planId ? (planNames.get(planId) ?? task.key) : 'Pool'}
        </span>
        <AssigneeMenu task={task} assignment={assignment} name={name} />
      </div>
    </li>
  );
}
