import { allItems } from '@muster/contracts';
import fc from 'fast-check';
import { addressList, clientAddress, networkOf } from './addresses';
import { refuseForeign } from './foreign-requests';
import { askWithin } from './narrow';

test.each([
  ['::ffff:192.0.2.1', '198.51.100.1', '192.0.2.1'],
  ['::ffff:10.0.0.1', '203.0.113.9, 198.51.100.1, 10.0.0.2', '198.51.100.1'],
  ['10.0.0.1', 'nonsense', '10.0.0.1'],
])('a request from %s for "%s" comes from %s', (remoteAddress, forwarded, expected) => {
  const peer = { socket: { remoteAddress }, headers: { 'x-forwarded-for': forwarded } };
  expect(clientAddress(peer, addressList('10.0.0.0/8'))).toBe(expected);
});

test('an IPv6 client is known by its /64', () => {
  expect(networkOf('2001:db8::1')).toBe(networkOf('2001:0db8:0:0:1:2:3:4'));
  expect(networkOf('2001:db8::1')).not.toBe(networkOf('2001:db8:0:1::1'));
});

test.each([
  [{ host: 'localhost:8765', origin: 'http://localhost:8765' }, true, true],
  [{ host: '[::1]:8765' }, true, true],
  [{ host: 'build.example', origin: 'https://build.example' }, true, false],
  [{ host: '127.0.0.1.example' }, true, false],
  [{ host: 'site.example@localhost' }, true, false],
  [{ host: 'localhost', 'x-forwarded-for': '192.0.2.1' }, true, false],
  [{ host: 'localhost:8765', origin: 'http://localhost:3000' }, false, false],
])('%j gets in with tokens: %s, and without: %s', (headers, withTokens, without) => {
  for (const [usesTokens, getsIn] of [
    [true, withTokens],
    [false, without],
  ]) {
    const check = expect(() => refuseForeign(headers, usesTokens));
    (getsIn ? check.not : check).toThrow();
  }
});

test("paging through a narrowed list gives each of the caller's items once", async () => {
  const lists = fc.array(fc.constantFrom('a', 'b', 'c', 'c', 'c'), { maxLength: 80, size: 'max' });
  const property = fc.asyncProperty(lists, fc.integer({ min: 1, max: 9 }), async (projects, size) => {
    const all = projects.map((projectId, seq) => ({ projectId, seq }));
    const ask = async ({ cursor = 0, limit }) => {
      const end = Number(cursor) + limit;
      return { items: all.slice(Number(cursor), end), nextCursor: end < all.length ? String(end) : null };
    };
    const items = await allItems(async (cursor) => {
      const page = await askWithin(
        { projects: ['a', 'b'] },
        { narrowedBy: 'projectId', isPaged: true },
        { cursor, limit: size },
        ask,
      );
      expect(page.items.length).toBeLessThanOrEqual(size);
      return page;
    });
    expect(items).toEqual(all.filter(({ projectId }) => projectId !== 'c'));
  });
  await fc.assert(property, { seed: 1 });
});
