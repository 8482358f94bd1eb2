import { read } from './fixtures/reading';
import { applyProjectFile, readProjectFile } from './project-file';

it('reads a project file, and an empty one', () => {
  expect(readProjectFile(Buffer.from('verify: true\ndefaults: {retries: 1}'))).toEqual({
    ok: true,
    projectFile: { verify: ['true'], defaults: { retries: 1 } },
  });
  expect(readProjectFile(Buffer.from('# nothing yet\n'))).toEqual({ ok: true, projectFile: {} });
});

it('gives a fault its line and a suggestion', () => {
  expect(readProjectFile(Buffer.from('setup: x\nverfy: y'))).toMatchObject({
    faults: [{ line: 2, message: expect.stringContaining('"verify"') }],
  });
});

it("lets the plan's own values win, and merges agents and defaults by key", () => {
  const { plan } = read(
    'verify: []\nagents: {a: {model: own}}\ndefaults: {retries: 0, env: {A: own}}\ntasks: [{id: t, command: x}]',
  );
  const project = {
    setup: ['npm ci'],
    verify: ['npm test'],
    agents: { a: { model: 'shared' }, b: {} },
    defaults: { retries: 3, timeout: 60, env: { A: 'shared', B: 'shared' } },
  };
  expect(applyProjectFile({ ...plan, setup: undefined }, project)).toEqual({
    setup: ['npm ci'],
    verify: [],
    agents: { a: { model: 'own' }, b: {} },
    defaults: { retries: 0, timeout: 60, env: { A: 'own', B: 'shared' } },
    tasks: plan.tasks,
  });
});
