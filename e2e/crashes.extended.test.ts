import { eventually, Sandbox, startStack, type TestStack } from '@muster/testing';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

let sandbox: Sandbox;
let stack: TestStack;

const ledger = () =>
  existsSync(join(sandbox.work, 'ledger'))
    ? readFileSync(join(sandbox.work, 'ledger'), 'utf8').trim().split('\n')
    : [];

async function kill(...names: string[]) {
  const victims = (await stack.status()).processes.filter(({ name }) => names.includes(name));
  expect(victims).toHaveLength(names.length);
  for (const { pid } of victims) process.kill(pid, 'SIGKILL');
}

async function expectOneAcceptedResultEach(plan) {
  expect(plan.status).toBe('completed');
  const runs = (await stack.client.listRuns({ projectId: plan.projectId, planId: plan.id })).items;
  expect(runs.map(({ id, status }) => [id, status]).sort()).toEqual(
    plan.tasks.map(({ runId }) => [runId, 'completed']).sort(),
  );
  expect(plan.tasks.map(({ attempts, result }) => [attempts, result.summary])).toEqual(
    plan.tasks.map(({ key }) => [1, key]),
  );
  return runs;
}

/** Each task signs the ledger, waits for its gate, and answers with its key. */
const gated = (id: string, gate: string, dependsOn: string[] = []) => ({
  id,
  dependsOn,
  command: `echo ${id} >> ledger; until [ -e ${gate} ]; do sleep 0.1; done; echo ${id}`,
});

beforeEach(() => (sandbox = new Sandbox()));
afterEach(async () => {
  await stack.stop();
  sandbox.remove();
});

test('kill -9 of one of two runners, and then of the services, still ends with one accepted result for each task', async () => {
  stack = await startStack(sandbox, ['--slots', '1'], { MUSTER_LEASE_SECONDS: '6' });
  const second = sandbox.muster(['runner', '--slots', '1']);
  try {
    sandbox.write(
      'plan.json',
      JSON.stringify({ tasks: [gated('a', 'go'), gated('b', 'go'), gated('c', 'go', ['a', 'b'])] }),
    );
    const running = sandbox.muster(['run', 'plan.json', '--json']);
    await eventually(() => expect(ledger().sort()).toEqual(['a', 'b']));
    second.kill('SIGKILL');
    await kill('services');
    sandbox.write('go', '');

    const runs = await expectOneAcceptedResultEach(JSON.parse((await running).stdout));
    expect(runs.some(({ fence }) => fence > 1)).toBe(true);
    expect(ledger()).toHaveLength(4);
    expect(ledger().at(-1)).toBe('c');
  } finally {
    second.kill('SIGKILL');
  }
});

test('a split stack carries a plan through kill -9 of each server and service, and repeats no task', async () => {
  stack = await startStack(sandbox, ['--split']);
  const rounds = [
    ['postgres'],
    ['nats', 'redis'],
    ['coordinator', 'history'],
    ['dispatcher', 'gateway', 'scheduler'],
  ];
  const tasks = rounds.map((_, round) =>
    gated(`t${round}`, `go${round}`, round > 0 ? [`t${round - 1}`] : []),
  );
  sandbox.write('plan.json', JSON.stringify({ tasks }));
  const running = sandbox.muster(['run', 'plan.json', '--json']);
  for (const [round, names] of rounds.entries()) {
    await eventually(() => expect(ledger()).toContain(`t${round}`));
    await kill(...names);
    sandbox.write(`go${round}`, '');
  }

  const plan = JSON.parse((await running).stdout);
  await expectOneAcceptedResultEach(plan);
  expect(ledger()).toEqual(['t0', 't1', 't2', 't3']);
  for (const { key, runId } of plan.tasks) {
    expect((await stack.client.getTranscript({ projectId: 'default', runId })).items).toMatchObject([
      { text: `${key}\n` },
    ]);
  }
});
