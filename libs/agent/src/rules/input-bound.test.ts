import { PURPOSES } from './conversation';
import { mostTokensAfter } from './input-bound';

const said = (role: string, text: string, more = {}) => ({
  role,
  content: [{ type: 'text', text }],
  ...more,
});
const counted = [
  said('user', 'x'.repeat(400_000)),
  said('assistant', 'Yes.', { usage: { totalTokens: 100_000 } }),
];

test('only what the provider has not counted is taken byte for byte', () => {
  const most = mostTokensAfter([...counted, said('user', 'é'.repeat(1000))]);
  expect([most > 102_000, most < 103_000]).toEqual([true, true]);
});

test('a count from before a compaction, or none at all, says nothing', () => {
  const compaction = said('assistant', 'Summary.', {
    purpose: PURPOSES.compaction,
    usage: { totalTokens: 9 },
  });
  expect([mostTokensAfter([...counted, compaction]), mostTokensAfter([said('user', 'Go.')])]).toEqual([
    undefined,
    undefined,
  ]);
});
