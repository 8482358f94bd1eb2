import type { Contribution, DiscussionDecision, DiscussionSummary, FinalOutcome } from '@muster/contracts';

/** In each round the participants speak, all at once, and then the voters vote, all at once. */
export type Phase = 'speak' | 'vote';

export type Turn = DiscussionSummary['turns'][number];

export interface DiscussionState extends Pick<
  DiscussionSummary,
  'agents' | 'decide' | 'rounds' | 'round' | 'status' | 'turns'
> {
  /** Undefined until it has been looked up, and null if there is none. */
  boss?: string | null;
  phase: Phase;
  /** Whether any turn of this phase has given a valid answer. */
  isAnswered: boolean;
  contributions: Contribution[];
  decision: Omit<DiscussionDecision, 'document'> | null;
  /** Why it went to a person. */
  deadlock: string | null;
}

export type DiscussionEvent =
  | { type: 'begin' }
  | { type: 'boss-found'; boss: string | null }
  | { type: 'answered'; runId: string; outcome: FinalOutcome }
  | { type: 'contribute'; by: string; kind: 'argument' | 'proposal'; text: string; anotherRound?: boolean }
  | { type: 'decide'; by: string; proposal?: number; text?: string }
  | { type: 'cancel' };

export function proposalsOf({ contributions }: DiscussionState): Contribution[] {
  return contributions.filter(({ kind }) => kind === 'proposal');
}

export function votersOf({ decide, boss, agents }: DiscussionState): string[] {
  if (decide !== 'boss') return agents;
  return boss ? [boss] : [];
}

/** It is counted over all voters, so that an abstention is never agreement. */
export function votesNeeded(state: DiscussionState): number {
  const voters = votersOf(state).length;
  return state.decide === 'majority' ? Math.floor(voters / 2) + 1 : voters;
}
