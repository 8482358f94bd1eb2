import { type Discussion, type DiscussionOrder, type DiscussionSummary, slugify } from '@muster/contracts';
import type { DiscussionState } from './discussion-state';

export interface DiscussionRecord {
  order: DiscussionOrder;
  state: DiscussionState;
  version: number;
  createdAt: string;
  updatedAt: string;
}

function waitingFor({ status, deadlock, round, rounds, phase, turns }: DiscussionState): string | null {
  if (status === 'deadlocked') return `A person's decision. ${deadlock}`;
  if (status !== 'open') return null;
  if (round === 0) return 'Its boss to be looked up.';
  return `Round ${round} of ${rounds}: ${turns.map(({ agentId }) => agentId).join(', ')} to ${phase}.`;
}

export function toSummary({ order, state, ...stamps }: DiscussionRecord): DiscussionSummary {
  const { id, projectId, topic, startedBy = null } = order;
  const { agents, decide, boss = null, rounds, round, status, turns, decision } = state;
  const document = `decisions/${slugify(topic, 'discussion')}-${id.slice(0, 8)}.md`;
  return {
    ...{ id, projectId, topic, agents, decide, boss, rounds, round, status, turns, startedBy },
    waitingFor: waitingFor(state),
    decision: decision && { ...decision, document },
    labels: order.run.labels,
    ...stamps,
  };
}

export function toDiscussion(record: DiscussionRecord): Discussion {
  const { order, state } = record;
  return { ...toSummary(record), context: order.context ?? null, contributions: state.contributions };
}
