import { budgetLimitsSchema, DEFAULT_DRAFT_BUDGET } from '@muster/contracts';
import fc from 'fast-check';
import { briefFor } from './brief';
import { budgetLeft, planFrom } from './drafted-plan';

const projectId = 'shop';
const revises = '00000000-0000-0000-0000-000000000001';
const brief = briefFor({ projectId, description: 'Add it' });
const content = {
  name: 'It',
  setup: ['npm install'],
  verify: ['npm test'],
  tasks: [
    { id: 'a', prompt: 'A', agent: 'auto', verify: ['test -f a'] },
    { id: 'b', prompt: 'B', agent: 'api', verify: [] },
  ],
};

test('what is left of a budget is a valid budget, and never more than it had', () => {
  const amounts = fc.record({
    usd: fc.double({ min: 0.0001, max: 1000, noNaN: true }),
    tokens: fc.integer({ min: 1, max: 1e8 }),
    time: fc.integer({ min: 1, max: 86_400 }),
  });
  const property = fc.property(amounts, amounts, (limits, spent) => {
    const left = budgetLimitsSchema.parse(budgetLeft(limits, spent));
    expect(left.tokens).toBe(Math.max(1, limits.tokens - spent.tokens));
    expect(left.usd).toBeLessThanOrEqual(Math.max(0.0001, limits.usd - spent.usd) + 1e-9);
  });
  fc.assert(property, { seed: 1 });
});

test("a plan has triage on, and the planner's proposals where nothing is set", () => {
  expect(planFrom(brief, content, true)).toMatchObject({
    budget: DEFAULT_DRAFT_BUDGET,
    setup: ['npm install'],
    verify: ['npm test'],
    defaults: { triage: true },
    tasks: [{ agent: 'auto' }, { agent: 'api' }],
  });
});

test("the planner adds to a person's checks, and replaces none of their settings", () => {
  const settings = { setup: ['npm ci'], defaults: { verify: ['npm run lint'], agent: 'codex' } };
  const plan = planFrom({ ...brief, settings }, content, true);
  expect(plan).toMatchObject(settings);
  expect(plan.tasks).toMatchObject([
    { agent: undefined, verify: ['npm run lint', 'test -f a'] },
    { agent: 'api', verify: ['npm run lint'] },
  ]);
});

test('a revision keeps the request, all feedback, and only what is left of the budget', () => {
  const earlier = { ...brief, repo: '/shop', budget: { tokens: 5, time: 6 }, feedback: ['Smaller'] };
  expect(briefFor({ projectId, revises, feedback: 'Faster' }, earlier)).toEqual({
    ...earlier,
    revises,
    feedback: ['Smaller', 'Faster'],
  });
});

test.each([
  [{}, 'description'],
  [{ description: 'Add it', feedback: 'Smaller' }, 'revises'],
  [{ revises }, 'feedback'],
])('refuses %j', (request, path) => {
  expect(() => briefFor({ projectId, ...request })).toThrow(path);
});
