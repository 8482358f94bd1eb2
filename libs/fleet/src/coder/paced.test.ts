import { paced } from './paced';

it('lets those who ask too soon share one reading, begun after they asked', async () => {
  let readings = 0;
  const read = paced(async () => ++readings, 50);
  const first = read();
  const rest = await Promise.all(Array.from({ length: 20 }, read));
  expect(await first).toBe(1);
  expect(Math.min(...rest)).toBe(2);
  expect(readings).toBeLessThan(5);
});

it('reads again after a failure', async () => {
  const read = paced(jest.fn().mockRejectedValueOnce(new Error('Down.')).mockResolvedValue('up'), 1);
  await expect(read()).rejects.toThrow('Down.');
  expect(await read()).toBe('up');
});
