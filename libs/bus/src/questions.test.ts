import { Questions } from './questions';

const silentServer = { subscribe: jest.fn(), publish: jest.fn(), closed: () => new Promise(() => undefined) };

async function secondsUntilGivenUp(questions: Questions, ...sizes: number[]) {
  jest.useFakeTimers();
  const start = Date.now();
  const ends = sizes.map((size) =>
    questions.ask('s', new Uint8Array(size), 10_000).catch(() => (Date.now() - start) / 1000),
  );
  await jest.runAllTimersAsync();
  jest.useRealTimers();
  return Promise.all(ends);
}

test('a runner allows for the time to send a large question, also to the small one behind it', async () => {
  expect(await secondsUntilGivenUp(new Questions(silentServer, 'runner'), 10, 640 * 1024, 10)).toEqual([
    5, 25, 25,
  ]);
});

test('a service gives up after five silent seconds, whatever the size', async () => {
  expect(await secondsUntilGivenUp(new Questions(silentServer), 640 * 1024)).toEqual([5]);
});
