import { type Discussion, isDiscussionOver } from '@muster/contracts';
import { Link, useParams } from '@tanstack/react-router';
import { Gavel, MessageSquarePlus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useIsAllowed } from '../api/actions';
import { useApi } from '../api/queries';
import { useSearchParam } from '../api/url';
import { ActionButton } from '../ui/action-button';
import { Button } from '../ui/button';
import { Markdown } from '../ui/markdown';
import { Card, Facts, Page, Section } from '../ui/page';
import { Loaded, Notice } from '../ui/states';
import { Status } from '../ui/status';
import { When } from '../ui/time';
import { Proposals } from './proposals';
import { Rounds } from './rounds';
import { Contribute, Decide } from './take-part';
import { METHODS } from './words';

/** A longer topic does not fit the page's title. */
const SHORT_TOPIC = 30;

function Actions({ discussion }: { discussion: Discussion }): ReactNode {
  const [panel, showPanel] = useSearchParam('panel');
  const isAllowed = useIsAllowed('decideDiscussion');
  const close = (): void => showPanel(undefined);
  return (
    <>
      {!isDiscussionOver(discussion.status) && (
        <>
          <Button icon={MessageSquarePlus} disabled={!isAllowed} onClick={() => showPanel('add')}>
            Add an argument
          </Button>
          <Button icon={Gavel} disabled={!isAllowed} onClick={() => showPanel('decide')}>
            Decide
          </Button>
          <ActionButton
            look="quiet"
            operation="cancelDiscussion"
            input={{ projectId: discussion.projectId, discussionId: discussion.id }}
            confirm={{
              title: 'Cancel this discussion?',
              text: 'It ends with no decision, and its turns are stopped.',
              verb: 'Cancel the discussion',
            }}
          >
            Cancel
          </ActionButton>
        </>
      )}
      {panel === 'add' && <Contribute discussion={discussion} onClose={close} />}
      {panel === 'decide' && <Decide discussion={discussion} onClose={close} />}
    </>
  );
}

function Standing({
  discussion: { projectId, status, decision, waitingFor },
}: {
  discussion: Discussion;
}): ReactNode {
  if (decision)
    return (
      <Section title="Decision">
        <Card className="flex flex-col gap-2 border-good p-4">
          <Markdown text={decision.text} />
          <p className="text-xs text-muted wrap-anywhere">
            Decided by {decision.decidedBy}. Kept as{' '}
            <Link
              to="/projects/$projectId/knowledge"
              params={{ projectId }}
              search={{ name: decision.document }}
              className="link"
            >
              {decision.document}
            </Link>
            .
          </p>
        </Card>
      </Section>
    );
  if (status === 'cancelled') return <Notice>Cancelled, with no decision.</Notice>;
  return (
    status === 'deadlocked' && (
      <Notice tone="warn">
        <p className="font-medium">It waits for: {waitingFor}</p>
        Adopt a proposal, decide in your own words, or add an argument for one more round.
      </Notice>
    )
  );
}

function Terms({ discussion }: { discussion: Discussion }): ReactNode {
  const {
    projectId,
    topic,
    context,
    agents,
    decide,
    boss,
    round,
    rounds,
    labels,
    startedBy,
    createdAt,
    status,
    waitingFor,
  } = discussion;
  const facts = {
    Question: topic.length > SHORT_TOPIC && <span className="whitespace-pre-wrap">{topic}</span>,
    Participants: agents.join(', '),
    Needs: decide === 'boss' && boss ? `The vote of ${boss}` : METHODS[decide],
    Round: `${round} of ${rounds}`,
    'Waits for': status === 'open' && waitingFor,
    Task: labels && (
      <Link
        to="/projects/$projectId/tasks/$taskId"
        params={{ projectId, taskId: labels.taskId }}
        className="link"
      >
        {labels.taskKey}
      </Link>
    ),
    Started: (
      <>
        <When at={createdAt} />
        {startedBy && ` by ${startedBy}`}
      </>
    ),
    Context: context && (
      <details>
        <summary className="text-muted">What they were told</summary>
        <Markdown text={context} />
      </details>
    ),
  };
  return <Facts facts={facts} />;
}

export function DiscussionView(): ReactNode {
  const { projectId, discussionId } = useParams({ from: '/projects/$projectId/discussions/$discussionId' });
  const query = useApi('getDiscussion', { projectId, discussionId });
  const { data } = query;
  return (
    <Page
      title={data?.topic ?? 'Discussion'}
      trail={[
        { label: 'Discussions', link: { to: '/projects/$projectId/discussions', params: { projectId } } },
      ]}
      badge={data && <Status status={data.status} />}
      actions={data && <Actions discussion={data} />}
    >
      <Loaded query={query}>
        {(discussion) => (
          <>
            <Standing discussion={discussion} />
            <Terms discussion={discussion} />
            <Proposals discussion={discussion} />
            <Rounds discussion={discussion} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
