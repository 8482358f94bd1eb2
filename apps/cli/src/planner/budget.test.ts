import { parseBudget } from './budget';

test.each([
  [['5'], { usd: 5 }],
  [['$0.50'], { usd: 0.5 }],
  [['USD=5', 'tokens = 1.5M', 'time=1h30m'], { usd: 5, tokens: 1_500_000, time: 5400 }],
])('reads %j', (parts, limits) => expect(parseBudget(parts)).toEqual(limits));

test.each([
  [[]],
  [['2m']],
  [['0']],
  [['-1']],
  [['euros=5']],
  [['time=soon']],
  [['tokens=2', '000', '000']],
  [['tokens=2', '000']],
])('refuses %j', (parts) => expect(() => parseBudget(parts)).toThrow('--budget'));
