import { unmetFlags } from './unmet-flags';

const running = { port: 0, split: false, runner: { slots: 2, directory: '/project' } };

test.each([
  [{ runner: true }, running, []],
  [{ runner: true, port: 0, slots: 2 }, running, []],
  [{ runner: true, port: 9000, slots: 5 }, running, ['port 20000, not 9000', '--slots 2, not 5']],
  [{ runner: false, split: true }, running, ['a runner', 'all services in one process']],
  [{ runner: true, slots: 5 }, { split: true }, ['no runner', 'a process for each service']],
])('%j against %j', (flags, options, expected) => {
  expect(unmetFlags(flags, options, 'http://127.0.0.1:20000')).toEqual(expected);
});
