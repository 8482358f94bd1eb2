import { Link, useParams } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useAll, useApi } from '../api/queries';
import { CodeBlock } from '../ui/code';
import { Markdown } from '../ui/markdown';
import { Card, Page, Section } from '../ui/page';
import { Loaded, Notice } from '../ui/states';
import { AgentActions } from './agent-actions';
import { AgentFacts } from './agent-facts';
import { AgentGrants, AgentRuns, AgentSchedules, Nothing } from './agent-lists';
import { Pulse, usePresence } from './presence';

export function AgentView(): ReactNode {
  const { projectId, agentId } = useParams({ from: '/projects/$projectId/team/$agentId' });
  const query = useApi('getAgent', { projectId, agentId });
  const team = useAll('listAgents', { projectId, visibility: 'all' }).data ?? [];
  const presenceOf = usePresence(projectId);
  const presence = query.data && presenceOf(query.data);
  return (
    <Page
      title={query.data?.name ?? agentId}
      trail={[{ label: 'Team', link: { to: '/projects/$projectId/team', params: { projectId } } }]}
      badge={presence && <Pulse {...presence} />}
      actions={query.data && <AgentActions agent={query.data} team={team} />}
    >
      {query.data && query.error && <Notice tone="warn">{query.error.message}</Notice>}
      {query.data?.stopped && (
        <Notice tone="warn">
          It is stopped. Its runs in progress go on, and others wait until you start it.
        </Notice>
      )}
      {presence?.status === 'offline' && (
        <Notice tone="warn">
          No{' '}
          <Link to="/runners" className="underline">
            runner
          </Link>{' '}
          that suits it has been heard for two minutes.
        </Notice>
      )}
      {presence?.status === 'waiting-for-boss' && (
        <Notice tone="warn">
          It waits for an{' '}
          <Link to="/approvals" search={{ project: projectId }} className="underline">
            approval
          </Link>
          .
        </Notice>
      )}
      <Loaded query={query}>
        {(agent) => (
          <div className="grid gap-6 lg:grid-cols-[minmax(0,1fr)_20rem]">
            <div className="flex min-w-0 flex-col gap-6">
              {agent.description && <p className="whitespace-pre-wrap wrap-anywhere">{agent.description}</p>}
              <AgentRuns agent={agent} />
              <Section title="Memory">
                {agent.memorySummary ? (
                  <Card className="px-4 py-3">
                    <Markdown text={agent.memorySummary} />
                  </Card>
                ) : (
                  <Nothing>Nothing yet. Muster adds a line after each run.</Nothing>
                )}
              </Section>
              <AgentGrants agent={agent} />
              <AgentSchedules agent={agent} />
              {agent.systemPrompt && (
                <Section title="System prompt">
                  <CodeBlock>{agent.systemPrompt}</CodeBlock>
                </Section>
              )}
            </div>
            <AgentFacts agent={agent} team={team} />
          </div>
        )}
      </Loaded>
    </Page>
  );
}
