import { resumeObstacle, resumingRun, subAgentRun } from './follow-on-runs';

const workspace = { key: 'task-1', url: '/repo', refPrefix: 'refs/muster/p/t' };
const run = (fields = {}, request = {}) => ({
  id: 'run',
  kind: 'prompt',
  status: 'paused',
  sessionId: 'session',
  runNumber: 1,
  stepCount: 10,
  runnerId: 'runner',
  finishedAt: 'then',
  request: {
    projectId: 'p',
    priority: 5,
    work: { kind: 'prompt', prompt: 'First.' },
    demands: { hostname: 'box', tags: ['gpu'] },
    ...request,
  },
  ...fields,
});

test('a conversation can be resumed until it has used 500 steps, and only once it has stopped', () => {
  expect(resumeObstacle(run(), run({ stepCount: 499 }))).toBeUndefined();
  expect(resumeObstacle(run(), run({ stepCount: 500 }))).toContain('all 500 steps');
  expect(resumeObstacle(run(), run({ finishedAt: null, status: 'running' }))).toContain('still running');
  expect(resumeObstacle(run({ kind: 'command' }), run())).toContain('no conversation');
});

test("only a coding agent's conversation is tied to its runner", () => {
  expect(resumingRun('next', run(), undefined).lineage).toMatchObject({
    runNumber: 2,
    stepCount: 10,
    runnerId: undefined,
  });
  expect(resumingRun('next', run({ result: { executorSessionId: 's' } }), 'go').lineage.runnerId).toBe(
    'runner',
  );
});

test('each resume starts from the last saved work, and its refs do not nest ever deeper', () => {
  const second = resumingRun('two', run({ result: { commit: 'a' } }, { workspace }), 'go');
  const third = resumingRun('three', run({}, second), 'go');
  expect(third.workspace).toMatchObject({
    key: 'task-1',
    startFrom: 'a',
    refPrefix: 'refs/muster/p/t/resumed/three',
  });
});

test("a sub-agent's timeout is the call's, else its agent's, else five minutes; it inherits no tags", () => {
  const order = (timeout?: number, defaultTimeout?: number) =>
    subAgentRun({
      id: 'child',
      parent: run({}, { workspace }),
      agent: { id: 'a', defaultTimeout },
      request: { task: 't', timeout },
    });
  expect([order(1, 2), order(undefined, 2), order()].map(({ timeoutSeconds }) => timeoutSeconds)).toEqual([
    1, 2, 300,
  ]);
  expect(order().demands).toEqual({ hostname: 'box' });
});

test('a run that never began is resumed with its own prompt', () => {
  const promptOf = (stepCount: number, prompt?: string) =>
    resumingRun('next', run({ stepCount }), prompt).work.prompt;
  expect([promptOf(0), promptOf(0, 'More.'), promptOf(1, 'More.')]).toEqual([
    'First.',
    'First.\n\nMore.',
    'More.',
  ]);
});
