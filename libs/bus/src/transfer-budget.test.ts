import { MOST_BYTES, TransferBudget } from './transfer-budget';

it("bounds a runner's transfers together, leaves room for others, and frees what has ended", () => {
  const budget = new TransferBudget();
  const [first, second] = Array.from({ length: 64 }, () => budget.begin('a'));
  expect(() => budget.begin('a')).toThrow('Too many');
  first.add(MOST_BYTES);
  expect(() => second.add(1)).toThrow('Too many');
  for (const runner of 'bcd') budget.begin(runner).add(MOST_BYTES);
  expect(() => budget.begin('e').add(1)).toThrow('Too many');
  first.end();
  expect(() => budget.begin('a').add(MOST_BYTES)).not.toThrow();
});
