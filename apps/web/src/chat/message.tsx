import type { ChatMessage } from '@muster/contracts';
import { Link } from '@tanstack/react-router';
import { ArrowRight, Bot, Info, User } from 'lucide-react';
import type { ReactNode } from 'react';
import { RunLink } from '../runs/links';
import { classes } from '../ui/classes';
import { Markdown } from '../ui/markdown';
import { Badge } from '../ui/status';
import { When } from '../ui/time';

const ICONS = { user: User, agent: Bot, system: Info };

export function Message({ message }: { message: ChatMessage }): ReactNode {
  const { projectId, role, sender, recipient, body, status, runId, createdAt } = message;
  const Icon = ICONS[role];
  return (
    <li className="flex gap-3">
      <span
        className={classes(
          'flex size-7 shrink-0 items-center justify-center rounded-full',
          role === 'user' ? 'bg-accent-soft text-accent' : 'bg-hover text-muted',
        )}
      >
        <Icon aria-hidden className="size-3.5" />
      </span>
      <div className="min-w-0 flex-1">
        <div className="flex flex-wrap items-center gap-x-2 text-xs text-muted wrap-anywhere">
          <span className="text-sm font-semibold text-ink">{sender}</span>
          <ArrowRight role="img" aria-hidden={false} aria-label="to" className="-mx-1 size-3" />
          <span>{recipient === 'human' ? 'people' : recipient}</span>
          <When at={createdAt} />
          {status === 'queued' && <Badge>Not read yet</Badge>}
          {status === 'held' && (
            <Link to="/approvals">
              <Badge tone="warn">Held for approval</Badge>
            </Link>
          )}
          {runId && (
            <RunLink
              projectId={projectId}
              runId={runId}
              className="underline underline-offset-2 hover:text-ink"
            >
              Open the run
            </RunLink>
          )}
        </div>
        <Markdown text={body} />
      </div>
    </li>
  );
}
