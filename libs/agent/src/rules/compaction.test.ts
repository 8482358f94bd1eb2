import fc from 'fast-check';
import { abridge, canCompact, isNearlyFull, visibleMessages } from './compaction';
import { type Recorded, textOf } from './conversation';

function message(role: Recorded['role'], text: string, rest: Partial<Recorded> = {}): Recorded {
  return { runId: 'run', position: 1, step: 1, role, content: [{ type: 'text', text }], ...rest };
}

it('keeps the request in hand and a soft stop through any number of compactions', () => {
  const conversation = [
    message('user', 'Old request.'),
    message('assistant', 'Old answer.'),
    message('user', 'New request.'),
    message('assistant', 'First summary.', { purpose: 'compaction' }),
    message('assistant', 'Working.'),
    message('user', 'Stop.', { purpose: 'step-limit' }),
    message('assistant', 'Second summary.', { purpose: 'compaction' }),
  ];
  expect(visibleMessages(conversation).map(textOf)).toEqual([
    expect.stringContaining('Second summary.'),
    'New request.',
    'Stop.',
  ]);
  expect(canCompact(conversation)).toBe(false);
});

it.each([
  [7900, undefined, false],
  [8100, undefined, true],
  [6100, 4000, true],
])(
  "goes by the provider's count: %i tokens of 10,000, with %s for the answer",
  (totalTokens, maxOutputTokens, isFull) => {
    const conversation = [message('user', 'Go.'), message('assistant', 'Short.', { usage: { totalTokens } })];
    expect(isNearlyFull(conversation, { contextWindow: 10_000, maxOutputTokens, overhead: 0 })).toBe(isFull);
  },
);

it('fits any conversation into the room for a compaction, without half a character', () => {
  const lengths = fc.array(fc.nat(5000), { maxLength: 40 });
  const property = fc.property(lengths, fc.integer({ min: 100, max: 20_000 }), (sizes, tokens) => {
    const record = abridge(
      sizes.map((size) => message('assistant', '🙂'.repeat(size))),
      tokens,
    );
    expect(record.length).toBeLessThanOrEqual(3 * tokens);
    expect(record.isWellFormed()).toBe(true);
  });
  fc.assert(property, { seed: 1 });
});
