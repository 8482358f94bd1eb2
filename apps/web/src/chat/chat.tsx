import { Link } from '@tanstack/react-router';
import { Users } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAll } from '../api/queries';
import { useProjectId, useSearchParam } from '../api/url';
import { buttonClasses } from '../ui/button';
import { Select } from '../ui/form';
import { Page } from '../ui/page';
import { Empty, Loaded } from '../ui/states';
import { sentenceCase } from '../ui/status';
import { Conversation } from './conversation';

const EVERYONE = 'All messages';

export function Chat(): ReactNode {
  const projectId = useProjectId();
  const [agentId, choose] = useSearchParam('agent');
  const agents = useAll('listAgents', { projectId });
  const heartbeats = useAll('listHeartbeats', { projectId }).data;
  const choices = [{ id: undefined, name: EVERYONE }, ...(agents.data ?? [])];
  const empty = (
    <Empty
      icon={Users}
      title="Nobody to chat with yet"
      action={
        <Link to="/projects/$projectId/team" params={{ projectId }} className={buttonClasses('primary')}>
          Set up the team
        </Link>
      }
    >
      Once the project has an agent, you can write to it here and read what the agents tell each other.
    </Empty>
  );
  const picker = choices.length > 1 && (
    <Select
      aria-label="Agent"
      className="max-w-48 lg:hidden"
      value={agentId ?? ''}
      onChange={({ target }) => choose(target.value)}
    >
      {choices.map(({ id = '', name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </Select>
  );
  return (
    <Page fills title="Chat" actions={picker}>
      <Loaded query={agents} empty={empty}>
        {() => (
          <div className="flex min-h-0 flex-1">
            <nav
              aria-label="Agents"
              className="w-56 shrink-0 space-y-0.5 overflow-y-auto border-r p-2 max-lg:hidden"
            >
              {choices.map(({ id, name }) => (
                <button
                  key={id ?? ''}
                  type="button"
                  aria-current={id === agentId || undefined}
                  onClick={() => choose(id)}
                  className="flex h-8 w-full items-center justify-between gap-2 rounded-md px-2 hover:bg-hover aria-[current]:bg-hover aria-[current]:font-medium"
                >
                  <span className="truncate">{name}</span>
                  <span className="shrink-0 text-xs font-normal text-muted">
                    {sentenceCase(heartbeats?.find((each) => each.agentId === id)?.status ?? '')}
                  </span>
                </button>
              ))}
            </nav>
            <Conversation key={agentId} projectId={projectId} agentId={agentId} />
          </div>
        )}
      </Loaded>
    </Page>
  );
}
