import { type Sample, trendOf } from './trend';

const grewWith = (sample: (index: number) => Partial<Sample>) =>
  trendOf(
    Array.from({ length: 100 }, (_, index) => ({
      megabytes: 100,
      sockets: 9,
      descriptors: 30,
      ...sample(index),
    })),
  ).grew;

test('warming up, a sawtooth and a spike are flat', () => {
  expect(
    grewWith((index) => ({
      megabytes: Math.min(index * 5, 100) + (index % 5) * 10,
      sockets: index === 99 ? 90 : 9,
    })),
  ).toEqual([]);
});

test.each(['megabytes', 'sockets', 'descriptors'])('a leak of %s is found', (field) => {
  expect(grewWith((index) => ({ [field]: 100 + index / 2 }))).toEqual([field]);
});
