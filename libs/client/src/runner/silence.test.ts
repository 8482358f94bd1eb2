import type { Outcome } from '@muster/contracts';
import { once } from 'node:events';
import type { RunContext } from './executor';
import { Freeze } from './freeze';
import { SilenceWatch } from './silence';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

function watch() {
  const silence = new SilenceWatch({
    assignment: { agent: { silenceTimeout: 10 } },
    signal: new AbortController().signal,
    freeze: new Freeze(),
    write: async () => undefined,
    waitFor: (_reason, condition) => condition(),
  } as RunContext);
  const { context } = silence;
  const outcome = silence.over(async (): Promise<Outcome> => {
    await once(context.signal, 'abort');
    return { status: 'cancelled', result: { summary: 'So far.' } };
  });
  const isSilentAfter = async (seconds: number) => {
    await jest.advanceTimersByTimeAsync(seconds * 1000);
    return context.signal.aborted;
  };
  return { context, outcome, isSilentAfter };
}

it('pauses a run that produces nothing, whatever Muster notes meanwhile', async () => {
  const { context, outcome, isSilentAfter } = watch();
  expect(await isSilentAfter(8)).toBe(false);
  await context.write({ type: 'thought', text: 'Hmm.' });
  expect(await isSilentAfter(8)).toBe(false);
  await context.write({ type: 'note', text: 'Trying again.' });
  expect(await isSilentAfter(3)).toBe(true);
  expect(await outcome).toMatchObject({
    status: 'paused',
    failure: { reason: 'silent' },
    result: { summary: 'So far.' },
  });
});

it('counts neither a tool call in progress, nor a wait, nor a pause of the fleet', async () => {
  const { context, isSilentAfter } = watch();
  const tool = { id: '1', name: 'build' };
  await context.write({ type: 'tool_call', text: '', tool });
  expect(await isSilentAfter(30)).toBe(false);
  await context.write({ type: 'tool_result', text: '', tool });
  void context.waitFor('A person.', () => new Promise((resolve) => setTimeout(resolve, 30_000)));
  expect(await isSilentAfter(31)).toBe(false);
  (context.freeze as Freeze).set(true);
  expect(await isSilentAfter(30)).toBe(false);
  (context.freeze as Freeze).set(false);
  expect(await isSilentAfter(11)).toBe(true);
});
