import fc from 'fast-check';
import { scan } from './scan';

const sourceOf =
  (pages: number[][]) =>
  async (cursor = '0') => ({
    items: pages[Number(cursor)] ?? [],
    nextCursor: Number(cursor) + 1 < pages.length ? String(Number(cursor) + 1) : null,
  });

test('paging through any sources gives each wanted item once, in order', async () => {
  const sources = fc.array(fc.array(fc.array(fc.nat(), { maxLength: 4 }), { maxLength: 30, size: 'max' }), {
    maxLength: 5,
  });
  await fc.assert(
    fc.asyncProperty(
      sources,
      fc.integer({ min: 1, max: 9 }),
      fc.integer({ min: 1, max: 60 }),
      async (all, limit, rarity) => {
        const isWanted = (item: number) => item % rarity === 0;
        const seen = [];
        let cursor;
        do {
          const page = await scan(all.map(sourceOf), { cursor, limit }, isWanted);
          expect(page.items.length).toBeLessThanOrEqual(limit);
          seen.push(...page.items);
          cursor = page.nextCursor;
        } while (cursor);
        expect(seen).toEqual(all.flat(2).filter(isWanted));
      },
    ),
    { seed: 5, numRuns: 60 },
  );
});

test('a search that finds nothing stops, and says where to go on', async () => {
  const endless = async (cursor = '0') => ({ items: [1], nextCursor: String(Number(cursor) + 1) });
  expect(await scan([endless], { limit: 5 }, () => false)).toEqual({ items: [], nextCursor: '0.40.0' });
});
