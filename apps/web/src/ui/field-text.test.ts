import { durationSchema } from '@muster/contracts';
import fc from 'fast-check';
import { durationText, pairsIn } from './field-text';

test('pairs are split at the first separator, whatever the line ends', () => {
  expect(pairsIn('env', '\ufeffA = b=c\r\n\r\nEMPTY=\n')).toEqual([
    ['A', 'b=c'],
    ['EMPTY', ''],
  ]);
});

test('a fault names its line, and does not repeat it', () => {
  expect(() => pairsIn('env', 'A=b\n\nhunter2')).toThrow(/^(?!.*hunter2).*Line 3/);
});

test('a duration that is left as it was shown stays the same', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 1440 }), fc.constantFrom(1, 60), (amount, unit) => {
      expect(durationSchema.parse(durationText(amount * unit))).toBe(amount * unit);
    }),
    { seed: 1 },
  );
});
