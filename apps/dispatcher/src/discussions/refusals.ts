import { DISCUSSION_LIMITS, isDiscussionOver, MusterError } from '@muster/contracts';
import { type DiscussionEvent, type DiscussionState, proposalsOf } from './discussion-state';

export type PersonsEvent = Extract<DiscussionEvent, { type: 'contribute' | 'decide' | 'cancel' }>;

/** Asking again for the end that a discussion has come to is no mistake. */
function isRepeat({ status, decision }: DiscussionState, event: PersonsEvent): boolean {
  if (event.type === 'cancel') return status === 'cancelled';
  if (event.type !== 'decide' || !decision) return false;
  return event.text ? event.text.trim() === decision.text : event.proposal === decision.proposal;
}

/** Why a person cannot do this now, if so. */
export function refusalOf(state: DiscussionState, event: PersonsEvent): MusterError | undefined {
  if (event.type === 'decide' && (event.proposal === undefined) === (event.text === undefined))
    return MusterError.at('proposal', 'Give either the number of a proposal or the text of the decision.');
  if (isDiscussionOver(state.status)) {
    if (isRepeat(state, event)) return undefined;
    return new MusterError('invalid_state', `The discussion is already ${state.status}. Start a new one.`);
  }
  const proposals = proposalsOf(state).length;
  if (event.type === 'decide' && (event.proposal ?? 0) > proposals) {
    const choice = proposals > 0 ? `Pick one from 1 to ${proposals}, or write` : 'Write';
    return MusterError.at('proposal', `There is no proposal ${event.proposal}. ${choice} the decision.`);
  }
  if (event.type !== 'contribute') return undefined;
  if (event.anotherRound && state.status !== 'deadlocked')
    return new MusterError('invalid_state', 'Only a deadlocked discussion can be given another round.');
  const limit = DISCUSSION_LIMITS.contributionsOfPeople;
  if (state.contributions.filter(({ runId }) => runId === null).length < limit) return undefined;
  return new MusterError(
    'too_large',
    `People can add at most ${limit} contributions. Decide it, or cancel it.`,
  );
}
