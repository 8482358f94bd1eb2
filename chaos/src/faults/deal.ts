import type { Random } from '../random';
import type { Round } from './fault';
import type { Card, Scenario } from './scenarios';

const LATEST_START_MS = 2000;

/** A cluster keeps its quorum, so its nodes count as one target. */
const targetOf = ({ target }: Pick<Card, 'target'>): string => target.replace(/^nats-\d$/, 'nats');

function fits(card: Card, round: Round): boolean {
  return round.every(
    (other) => card.kind !== 'sleep' && other.kind !== 'sleep' && targetOf(other) !== targetOf(card),
  );
}

/** Lays out `count` faults in rounds. */
export function deal(
  { deck, atOnce }: Pick<Scenario, 'deck' | 'atOnce'>,
  count: number,
  random: Random,
): Round[] {
  let left: Card[] = [];
  while (left.length < count && deck.length > 0) left.push(...random.shuffled(deck));
  left = left.slice(0, count);

  const rounds: Round[] = [];
  while (left.length > 0) {
    const size = random.between(...atOnce);
    const round: Round = [];
    const passedOver: Card[] = [];
    for (const card of left) {
      const { kind, target, seconds } = card;
      if (round.length === size || !fits(card, round)) passedOver.push(card);
      else {
        const forMs = random.between(seconds[0] * 1000, seconds[1] * 1000);
        round.push({ kind, target, afterMs: random.between(0, LATEST_START_MS), forMs });
      }
    }
    rounds.push(round);
    left = passedOver;
  }
  return rounds;
}
