import fc from 'fast-check';
import { describeCycle, type KeyLink } from './cycle-rule';

function reaches(links: KeyLink[], from: string, to: string) {
  const seen = new Set([from]);
  for (const key of seen) for (const link of links) if (link.key === key) seen.add(link.waitsFor);
  return seen.has(to);
}

test('a link is refused exactly when it closes a cycle, and the cycle that is named is real', () => {
  const key = fc.constantFrom(...'abcdefg');
  fc.assert(
    fc.property(fc.array(fc.record({ key, waitsFor: key }), { maxLength: 25 }), (wanted) => {
      const links: KeyLink[] = [];
      for (const link of wanted) {
        const tried = [...links, link];
        const refusal = describeCycle(tried);
        expect(refusal !== undefined).toBe(reaches(links, link.waitsFor, link.key));
        if (!refusal) links.push(link);
        const named = /: (.*?)\./.exec(refusal ?? '')?.[1].split(' → ') ?? [];
        expect(named.at(-1)).toBe(named[0]);
        for (const [index, waitsFor] of named.slice(1).entries())
          expect(tried).toContainEqual({ key: named[index], waitsFor });
      }
    }),
    { seed: 5, numRuns: 200 },
  );
});
