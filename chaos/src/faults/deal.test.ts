import fc from 'fast-check';
import { Random } from '../random';
import { deal } from './deal';
import { nameOf } from './fault';
import { SCENARIOS } from './scenarios';

const dealt = (scenario, count, seed) => deal(scenario, count, new Random(String(seed)));

test('a seed gives the same faults again, as many as asked for, and no two at once on one target', () => {
  fc.assert(
    fc.property(fc.constantFrom(...SCENARIOS), fc.integer({ min: 1, max: 120 }), fc.nat(), (...given) => {
      const rounds = dealt(...given);
      expect(dealt(...given)).toEqual(rounds);
      expect(rounds.flat()).toHaveLength(given[1]);
      for (const round of rounds) {
        expect(new Set(round.map(({ target }) => target.replace(/^nats.*/, 'nats'))).size).toBe(round.length);
        if (round.some(({ kind }) => kind === 'sleep')) expect(round).toHaveLength(1);
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});

test.each(SCENARIOS)('$name deals each of its faults before it repeats one', (scenario) => {
  const faults = dealt(scenario, scenario.deck.length, 1).flat();
  expect(faults.map(nameOf).sort()).toEqual(scenario.deck.map(nameOf).sort());
});
