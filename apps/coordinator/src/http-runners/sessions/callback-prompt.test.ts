import { LIMITS } from '@muster/contracts';
import fc from 'fast-check';
import { CALLBACK_TEXT_LENGTH, callbackPrompt, CALLBACKS_PER_PROMPT } from './callback-prompt';

it('names every child, and fits in a prompt however much they say', () => {
  const text = 'x'.repeat(CALLBACK_TEXT_LENGTH);
  fc.assert(
    fc.property(fc.integer({ min: 1, max: CALLBACKS_PER_PROMPT }), fc.boolean(), (count, hasFailed) => {
      const prompt = callbackPrompt(Array(count).fill({ childId: 'c'.repeat(100), hasFailed, text }));
      expect(prompt.length).toBeLessThanOrEqual(LIMITS.prompt);
      expect(prompt.match(/c{100}/g)).toHaveLength(count);
    }),
    {
      seed: 1,
      numRuns: 15,
      examples: [
        [1, true],
        [CALLBACKS_PER_PROMPT, false],
      ],
    },
  );
});
