import { nextPressure, type Pressure } from './pressure';

/** One sample a second, of ten slots and with runs waiting. Gives `!` for each second in the short state. */
function follow(slotsInUse: number[], slots = 10) {
  let state: Pressure = { isShort: false, turningSince: null };
  return slotsInUse
    .map((used, second) => {
      state = nextPressure(state, { slots, slotsInUse: used, hasWaitingRuns: true }, second * 1000, 2000);
      return state.isShort ? '!' : '.';
    })
    .join('');
}

test('a short peak is not reported, and a lasting one is', () => {
  expect(follow([10, 10, 8, 10, 10, 9])).toBe('.....!');
});

test('a load that swings about the threshold stays one shortage, until there is lasting room', () => {
  expect(follow([9, 9, 9, 8, 7, 8, 9, 2, 9, 6, 6, 6])).toBe('..!!!!!!!!!.');
});

test('waiting runs with no runner are a shortage, and a full fleet with nothing waiting is not', () => {
  expect(follow([0, 0, 0], 0)).toBe('..!');
  const busy = { slots: 4, slotsInUse: 4, hasWaitingRuns: false };
  expect(nextPressure({ isShort: false, turningSince: 0 }, busy, 9000, 2000).isShort).toBe(false);
});
