import fc from 'fast-check';
import { retryAfterMs, retryDelay } from './retry';

it.each([
  [{ 'retry-after': '3' }, 3000],
  [{ 'retry-after': '0.5' }, 500],
  [{ 'retry-after': '3', 'retry-after-ms': '2500' }, 2500],
  [{ 'retry-after': 'Thu, 01 Jan 1970 00:01:10 GMT' }, 10_000],
  [{ 'retry-after': 'Thu, 01 Jan 1970 00:00:10 GMT' }, 0],
  [{ 'retry-after': '-1' }, undefined],
  [{ 'retry-after': 'soon' }, undefined],
  [{}, undefined],
])('reads %j as a wait of %s ms', (headers, wait) => {
  expect(retryAfterMs(headers, 60_000)).toBe(wait);
});

it('waits longer each time, up to a bound, and then gives up', () => {
  const kinds = fc.constantFrom('limited' as const, 'broken' as const);
  const property = fc.property(kinds, fc.double({ min: 0, max: 1, noNaN: true }), (kind, chance) => {
    const delays = Array.from({ length: 20 }, (_, n) => retryDelay({ kind }, n + 1, chance) ?? []).flat();
    expect(delays).toHaveLength(kind === 'limited' ? 3 : 6);
    expect(delays).toEqual(delays.toSorted((a, b) => a - b));
    expect(delays.at(-1)).toBeLessThanOrEqual(30_000);
  });
  fc.assert(property, { seed: 1 });
});
