import { type Discussion, isDiscussionOver } from '@muster/contracts';
import type { ReactNode } from 'react';
import { ActionButton } from '../ui/action-button';
import { classes } from '../ui/classes';
import { Markdown } from '../ui/markdown';
import { plural } from '../ui/numbers';
import { Card, Section } from '../ui/page';
import { Badge, Meter } from '../ui/status';

/** Each proposal with its votes in the last round that had any, since votes count in their own round only. */
export function Proposals({ discussion }: { discussion: Discussion }): ReactNode {
  const { projectId, id, contributions, status, decision, decide, agents } = discussion;
  const proposals = contributions.filter(({ kind }) => kind === 'proposal');
  const distinct = proposals.filter(
    (each) => each === proposals.find(({ proposal }) => proposal === each.proposal),
  );
  const votes = contributions.filter(({ kind }) => kind === 'vote');
  const round = votes.at(-1)?.round;
  if (distinct.length === 0) return null;
  return (
    <Section
      title="Proposals"
      aside={round && <span className="text-xs text-muted">Votes of round {round}</span>}
    >
      <div className="grid gap-3 md:grid-cols-2">
        {distinct.map(({ proposal, author, text }) => {
          const voters = votes
            .filter((vote) => vote.round === round && vote.proposal === proposal)
            .map((vote) => vote.author);
          const isAdopted = decision?.proposal === proposal;
          return (
            <Card key={proposal} className={classes('flex flex-col gap-3 p-4', isAdopted && 'border-good')}>
              <div className="flex items-center gap-2">
                <h3 className="shrink-0 font-semibold">Proposal {proposal}</h3>
                <span className="flex-1 truncate text-muted">by {author}</span>
                {isAdopted && <Badge tone="good">Adopted</Badge>}
                {!isDiscussionOver(status) && (
                  <ActionButton
                    operation="decideDiscussion"
                    input={{ projectId, discussionId: id, proposal: proposal ?? undefined }}
                    aria-label={`Adopt proposal ${proposal}`}
                    confirm={{
                      title: `Adopt proposal ${proposal}?`,
                      text: 'This ends the discussion, and later agents are told of the decision.',
                      verb: 'Adopt it',
                    }}
                  >
                    Adopt
                  </ActionButton>
                )}
              </div>
              <div className="flex-1">
                <Markdown text={text} />
              </div>
              <Meter
                label={`Votes for proposal ${proposal}`}
                value={voters.length}
                max={decide === 'boss' ? 1 : agents.length}
                tone={isAdopted ? 'good' : 'accent'}
              />
              <p className="-mt-1 text-xs text-muted wrap-anywhere">
                {voters.length > 0 ? `${plural(voters.length, 'vote')}: ${voters.join(', ')}` : 'No votes'}
              </p>
            </Card>
          );
        })}
      </div>
    </Section>
  );
}
