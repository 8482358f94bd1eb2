import fc from 'fast-check';
import { allotPorts } from '../agents/ports';
import { bossesAfterLeaving, reportingFault } from '../agents/reporting-lines';
import { shareOut } from '../matching/fair-shares';
import { remember } from './memory';

test('whoever inherits, nobody is left without a boss that exists, and there is no circle', () => {
  fc.assert(
    fc.property(
      fc.array(fc.nat(), { minLength: 2, maxLength: 9 }),
      fc.nat(),
      fc.nat(),
      (picks, left, heir) => {
        const bosses = new Map(
          picks.map((pick, index) => [`a${index}`, index > 0 ? `a${pick % index}` : null]),
        );
        const [leftId, heirId] = [left, heir].map((pick) => `a${pick % picks.length}`);
        fc.pre(leftId !== heirId);
        const after = new Map([...bosses, ...bossesAfterLeaving(leftId, heirId, bosses)]);
        after.delete(leftId);
        return [...after.keys()].every((id) => !reportingFault(id, after));
      },
    ),
    { seed: 3 },
  );
});

test('each server gets a port of its own, and a chosen port is never swapped for another', () => {
  const use = fc.record({
    chosen: fc.option(fc.integer({ min: 3001, max: 3012 }), { freq: 2 }),
    serves: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(use, { maxLength: 8 }), (wishes) => {
      const uses = wishes.map((wish, index) => ({ ...wish, id: `a${index}`, current: null }));
      const chosen = uses.flatMap((use) => use.chosen ?? []);
      const { ports } = allotPorts(uses);
      if (new Set(chosen).size < chosen.length) return ports === undefined;
      const given = [...ports.values()].filter(Boolean);
      expect(new Set(given).size).toBe(uses.filter((use) => use.chosen || use.serves).length);
      return uses.every((use) => !use.chosen || ports.get(use.id) === use.chosen);
    }),
    { seed: 4 },
  );
});

test('no project is given a slot while one that holds fewer still waits', () => {
  const project = fc.record({ running: fc.nat(5), waiting: fc.nat(8) });
  fc.assert(
    fc.property(fc.array(project, { minLength: 1, maxLength: 5 }), fc.nat(20), (projects, free) => {
      const total = projects.reduce((sum, { waiting }) => sum + waiting, 0);
      const shares = projects.map(({ running }, index) => ({ projectId: `${index}`, running }));
      let taken = 0;
      shareOut(
        shares,
        new Map(projects.map((own, index) => [`${index}`, Array(own.waiting).fill(own)])),
        (own) => {
          if (taken === free) return false;
          expect(projects.filter(({ running, waiting }) => waiting > 0 && running < own.running)).toEqual([]);
          [own.running, own.waiting, taken] = [own.running + 1, own.waiting - 1, taken + 1];
          return true;
        },
      );
      expect(taken).toBe(Math.min(free, total));
    }),
    { seed: 6 },
  );
});

test("a memory keeps the agent's notes and its last eight runs", () => {
  let memory = 'The tests need Redis.\n- Never touch vendor/.';
  for (let number = 1; number <= 20; number++) {
    const result = { summary: `Line one.\nLine two. ${'x'.repeat(5000)}` };
    memory = remember(memory, {
      title: `Job ${number}`,
      status: 'completed',
      result,
      finishedAt: '2026-01-02T03:04:05Z',
    });
  }
  expect(memory).toMatch(
    /^The tests need Redis\.\n- Never touch vendor\/\.\n- 2026-01-02, completed: Job 13 → Line one\. Line two\./,
  );
  expect([memory.split('\n').length, memory.length < 4000]).toEqual([10, true]);
});
