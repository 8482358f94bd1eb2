import { AwakeTimer } from './awake-timer';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

it('elapses after its time, and not a moment before', () => {
  const onElapsed = jest.fn();
  new AwakeTimer(2500, onElapsed);
  jest.advanceTimersByTime(2499);
  expect(onElapsed).not.toHaveBeenCalled();
  jest.advanceTimersByTime(60_000);
  expect(onElapsed).toHaveBeenCalledTimes(1);
});

it('does not count while paused', () => {
  const onElapsed = jest.fn();
  const timer = new AwakeTimer(2000, onElapsed);
  jest.advanceTimersByTime(1500);
  timer.pause();
  jest.advanceTimersByTime(60_000);
  timer.resume();
  jest.advanceTimersByTime(499);
  expect(onElapsed).not.toHaveBeenCalled();
  jest.advanceTimersByTime(1);
  expect(onElapsed).toHaveBeenCalled();
});

it('does not count an hour of sleep', () => {
  const onElapsed = jest.fn();
  new AwakeTimer(10_000, onElapsed);
  const now = performance.now.bind(performance);
  jest.spyOn(performance, 'now').mockImplementation(() => now() + 3_600_000);
  jest.advanceTimersByTime(8000);
  expect(onElapsed).not.toHaveBeenCalled();
  jest.advanceTimersByTime(2000);
  expect(onElapsed).toHaveBeenCalled();
});
