import { MessagesSquare } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '../api/actions';
import { useApi, usePages } from '../api/queries';
import { Composer } from '../runs/composer';
import { RunLink } from '../runs/links';
import { useFollowing } from '../runs/use-following';
import { Empty, Loaded, More } from '../ui/states';
import { StatusIcon } from '../ui/status';
import { Message } from './message';

/** Says why no answer has come yet. */
function Activity({ projectId, agentId }: { projectId: string; agentId: string }): ReactNode {
  const run = useApi('listRuns', { projectId, agentId, limit: 1 }).data?.items[0];
  if (!run || run.status === 'completed' || run.status === 'cancelled') return null;
  const doing = run.finishedAt
    ? `Its last run ${run.status === 'paused' ? 'is paused' : 'failed'}: ${run.error}`
    : (run.waitingFor ?? `${agentId} is working.`);
  return (
    <p role="status" className="flex items-center gap-3 pl-1.75 text-muted">
      <StatusIcon status={run.status} />
      <span className="min-w-0 pl-1.75 wrap-anywhere">
        {doing}{' '}
        <RunLink projectId={projectId} runId={run.id}>
          See the run
        </RunLink>
      </span>
    </p>
  );
}

/** The messages of one agent, or with none, of the whole project. */
export function Conversation({
  projectId,
  agentId,
}: {
  projectId: string;
  agentId: string | undefined;
}): ReactNode {
  const messages = usePages('listChatMessages', { projectId, agentId, limit: 50 });
  const { scroller, setFollowing } = useFollowing(true);
  const send = useAction('sendMessage', { showsOwnError: true, onDone: () => setFollowing(true) });
  const empty = (
    <Empty
      icon={MessagesSquare}
      title="No messages yet"
      command={`muster send ${agentId ?? 'AGENT'} "How is it going?" --project ${projectId}`}
    >
      An agent at work reads a message at its next step. An idle one wakes up to answer it.
    </Empty>
  );
  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <div
        {...scroller}
        role="log"
        aria-label="Messages"
        tabIndex={0}
        className="min-h-0 flex-1 overflow-y-auto -outline-offset-2"
      >
        <div className="mx-auto flex max-w-4xl flex-col gap-4 p-4 md:px-6">
          <More query={messages} />
          <Loaded query={messages} empty={empty}>
            {(items) => (
              <ul className="flex flex-col gap-4">
                {items.toReversed().map((message) => (
                  <Message key={message.id} message={message} />
                ))}
              </ul>
            )}
          </Loaded>
          {agentId && <Activity projectId={projectId} agentId={agentId} />}
        </div>
      </div>
      {agentId ? (
        <Composer
          label={`Message ${agentId}`}
          verb="Send"
          action={send}
          onSend={(body, options) => send.mutate({ projectId, recipient: agentId, body }, options)}
        />
      ) : (
        <p className="border-t px-4 py-3 text-center text-muted">Choose an agent to write to it.</p>
      )}
    </div>
  );
}
