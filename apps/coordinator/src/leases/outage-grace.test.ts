import { OutageGrace } from './outage-grace';

const watch = (grace: OutageGrace, ...seconds: number[]) =>
  seconds.map((second) => grace.mayExpireAt(second * 1000));

test('nothing expires until one whole lease has been watched', () => {
  expect(watch(new OutageGrace(30_000, 15_000), 100, 110, 120, 129, 130)).toEqual([
    false,
    false,
    false,
    false,
    true,
  ]);
});

test.each([
  ['a jump forward', 5000],
  ['a jump back', 50],
])('%s of the clock starts the wait again', (_name, landing) => {
  const grace = new OutageGrace(30_000, 15_000);
  watch(grace, 100, 115, 130);
  expect(watch(grace, landing, landing + 15, landing + 29, landing + 30)).toEqual([
    false,
    false,
    false,
    true,
  ]);
});

test('so does an outage that is told of', () => {
  const grace = new OutageGrace(30_000, 15_000);
  watch(grace, 100, 115, 130);
  grace.interrupt();
  expect(watch(grace, 131)).toEqual([false]);
});
