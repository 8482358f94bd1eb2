import fc from 'fast-check';
import { RateLimit } from './rate-limit';

test('a key gets its allowance at once, and goes on after the wait that it is told', () => {
  const property = fc.property(fc.integer({ min: 1, max: 300 }), fc.nat(1e9), (perMinute, start) => {
    let now = start;
    const limit = new RateLimit(perMinute, () => now);
    expect(Array.from({ length: perMinute }, () => limit.take('a')).filter(Boolean)).toEqual([]);
    const wait = limit.take('a');
    expect(wait).toBe(Math.ceil(60 / perMinute));
    expect(limit.take('b')).toBe(0);
    now += wait * 1000;
    expect(limit.take('a')).toBe(0);
  });
  fc.assert(property, { seed: 1 });
});
