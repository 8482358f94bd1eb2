import { planFileSchema } from '@muster/contracts';
import { layOutPlan } from './lay-out-plan';

function layOut(file: object) {
  const { plan, tasks } = layOutPlan('p', planFileSchema.parse(file));
  return { plan, ...Object.fromEntries(tasks.map((task) => [task.key, task])) };
}

test('defaults fill in what a task leaves unset', () => {
  const { a, b, c } = layOut({
    defaults: { verify: 'lint', agent: 'writer', env: { A: '1', B: '1' } },
    tasks: [
      { id: 'a', command: 'x', env: { B: '2' } },
      { id: 'b', prompt: 'p', verify: [] },
      { id: 'c', prompt: 'p', retries: 0 },
    ],
  });
  expect(a).toMatchObject({
    progress: { assignedTo: null },
    spec: { stages: ['execute', 'verify'], retries: 0, env: { A: '1', B: '2' } },
  });
  expect(b).toMatchObject({ progress: { assignedTo: 'writer' }, spec: { stages: ['execute'], retries: 2 } });
  expect(c.spec.retries).toBe(0);
});

test('with a repository, work waits for the branch and the final checks wait for all open work', () => {
  const laid = layOut({
    name: 'My Release',
    repo: '/r',
    verify: 'npm test',
    tasks: [
      { id: 'old', done: true },
      { id: 'a', command: 'x', dependsOn: 'old' },
      { id: 'b', command: 'x', dependsOn: 'a' },
    ],
  });
  expect(laid.plan.settings.repository.branch).toMatch(/^muster\/my-release-[0-9a-f]{8}$/);
  expect(['muster:branch', 'a', 'b', 'muster:final'].map((key) => laid[key].unmet)).toEqual([0, 1, 1, 2]);
  expect(laid.old.progress.status).toBe('completed');
});

test('only a plan that already uses an agent, or names a repairer, repairs its checkpoints', () => {
  const repairsOf = (file: object) => layOut({ verify: 'test', ...file })['muster:final'].spec.repairs;
  const commands = [{ id: 'a', command: 'x' }];
  expect(repairsOf({ tasks: commands, defaults: { agent: 'codex' } })).toBe(0);
  expect(repairsOf({ tasks: commands, repair: { command: 'fix', attempts: 1 } })).toBe(1);
  expect(repairsOf({ tasks: [{ id: 'a', prompt: 'p' }] })).toBe(2);
});

test("the plan's own checks have a timeout of their own, or else the default one", () => {
  const timeoutOf = (file: object) =>
    layOut({ verify: 'test', defaults: { timeout: 5 }, tasks: [{ id: 'a', command: 'x' }], ...file })[
      'muster:final'
    ].spec.timeoutSeconds;
  expect([timeoutOf({}), timeoutOf({ verifyTimeout: '1m' })]).toEqual([5, 60]);
});
