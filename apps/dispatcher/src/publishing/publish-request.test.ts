import { type CheckedTask, checksOf, publishingOf } from './publish-request';

const task = (verify: string[], fields = {}): CheckedTask => ({
  kind: 'task',
  verify,
  env: {},
  demands: {},
  timeoutSeconds: null,
  ...fields,
});

test("a plan's checks are its defaults and its suite, or else those that hold for any task", () => {
  const tasks = [
    task(['unit', 'check $MUSTER_TASK_KEY']),
    task(['unit']),
    task(['special'], { env: { A: '1' } }),
  ];
  expect(checksOf({ defaults: {} }, tasks)).toEqual(['unit']);
  const suite = task(['lint', 'suite'], { kind: 'checkpoint' });
  expect(checksOf({ defaults: { verify: ['lint'] } }, [...tasks, suite])).toEqual(['lint', 'suite']);
});

test('only a completed plan is published, and a local one from its own machine to a named remote', () => {
  const repository = { url: '/app', branch: 'muster/x', setup: [], copy: [] };
  const settings = { defaults: {}, repository, origin: { hostname: 'laptop', directory: '/app' } };
  const publish = (status: string, remote?: string) =>
    publishingOf({ status } as never, settings, [], { remote, verify: true } as never);
  expect(() => publish('failed', 'git@git.test:app')).toThrow('The plan is failed');
  expect(() => publish('completed')).toThrow('Give the URL to push to');
  expect(publish('completed', 'git@git.test:app').request).toMatchObject({
    work: { url: 'git@git.test:app' },
    demands: { hostname: 'laptop' },
  });
});
