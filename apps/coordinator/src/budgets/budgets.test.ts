import { internalOperations, operations, runnerProtocol } from '@muster/contracts';
import { eventually } from '@muster/testing';
import { randomUUID } from 'node:crypto';
import {
  addAgents,
  ask,
  createRun,
  database,
  fakeRunner,
  finish,
  getRun,
  projectId,
  publish,
  reap,
  reapWithLeaseEnding,
  wanted,
} from '../coordinator.fixture';

let runner: ReturnType<typeof fakeRunner>;

const call = (tokens: number, fields = {}) => ({
  key: '1',
  model: 'm',
  inputTokens: tokens,
  outputTokens: 0,
  costUsd: 0,
  seconds: 0,
  ...fields,
});
const reserve = async (lease, tokens: number, fields = {}) =>
  (await ask(runnerProtocol.reserveSpend, { ...lease, ...call(tokens, fields) })).status;
const record = (lease, tokens: number, fields = {}) =>
  ask(runnerProtocol.recordSpend, { ...lease, ...call(tokens, fields) });
const suspend = (lease) =>
  ask(runnerProtocol.finishRun, { ...lease, directory: '/', outcome: { status: 'suspended' } });
const limit = (fields: object) =>
  ask(operations.setBudget, { projectId, scope: 'project', id: projectId, ...fields });
const budgets = async () => (await ask(operations.listBudgets, { projectId })).items;

async function start(fields = {}) {
  await createRun({ prompt: 'Work.', ...fields });
  return runner.takeOne();
}

beforeEach(async () => {
  runner = fakeRunner(10);
  await ask(operations.updateProject, { projectId, maxConcurrentWorkers: null });
});

test('of calls reserved at once on two replicas, only as many as fit are granted', async () => {
  await limit({ tokens: 350 });
  const leases = [];
  for (let count = 0; count < 6; count++) leases.push(await start());
  const verdicts = await Promise.all(leases.map((lease) => reserve(lease, 100)));
  expect(verdicts.toSorted()).toEqual(['busy', 'busy', 'busy', 'granted', 'granted', 'granted']);
  expect(await reserve(leases[verdicts.indexOf('granted')], 100)).toBe('granted');
  await record(leases[verdicts.indexOf('granted')], 10);
  expect(await reserve(leases[verdicts.indexOf('busy')], 100)).toBe('granted');
});

test('a reservation that is never settled stays spent, and the run goes on once the budget is raised', async () => {
  await limit({ tokens: 150 });
  const lost = await start();
  await reserve(lost, 100);
  await reapWithLeaseEnding(lost.runId, -1);
  const lease = await runner.takeOne();
  expect(await reserve(lease, 100)).toBe('reached');
  await suspend(lease);
  expect(await getRun(lease.runId)).toMatchObject({
    status: 'waiting',
    waitingFor: expect.stringContaining('100 tokens of 150 tokens'),
  });
  expect(await budgets()).toMatchObject([{ isReached: true, spent: { tokens: 100 } }]);
  await limit({ tokens: 200 });
  expect([await reserve(await runner.takeOne(), 100), (await budgets())[0].isReached]).toEqual([
    'granted',
    false,
  ]);
});

test('a daily budget starts again the next day', async () => {
  await limit({ time: '1m', period: 'day' });
  const lease = await start();
  expect([await reserve(lease, 0, { seconds: 59 }), await reserve(lease, 0, { seconds: 61 })]).toEqual([
    'granted',
    'reached',
  ]);
  await suspend(lease).then(reap);
  expect((await getRun(lease.runId)).status).toBe('waiting');
  await database.query("UPDATE spend SET at = at - interval '1 day', key = 'yesterday' WHERE run_id = $1", [
    lease.runId,
  ]);
  await database
    .query("UPDATE budget_waits SET since = since - interval '1 day' WHERE run_id = $1", [lease.runId])
    .then(reap);
  expect(await reserve(await runner.takeOne(), 0)).toBe('granted');
});

test('a run that works through midnight spends from the new day only what it adds', async () => {
  await limit({ time: '1m', period: 'day' });
  const lease = await start();
  await reserve(lease, 0, { seconds: 50 });
  await database.query("UPDATE spend SET at = at - interval '1 day', key = 'yesterday' WHERE run_id = $1", [
    lease.runId,
  ]);
  expect(await ask(runnerProtocol.reserveSpend, { ...lease, ...call(9, { seconds: 70 }) })).toEqual({
    status: 'granted',
    isBudgeted: false,
  });
  expect((await budgets())[0].spent.time).toBe(20);
});

test('a plan pays for the runs outside it that it brings about, and for their resumptions', async () => {
  const [id, payerPlanId] = [randomUUID(), randomUUID()];
  await limit({ scope: 'plan', id: payerPlanId, tokens: 100 });
  publish('run.wanted', wanted(id, { work: { kind: 'prompt', prompt: 'Work.' }, payerPlanId }));
  await eventually(() => getRun(id));
  const lease = await runner.takeOne();
  await record(lease, 90);
  await finish(lease);
  await ask(operations.resumeRun, { projectId, runId: id });
  expect(await reserve(await runner.takeOne(), 20)).toBe('reached');
});

test("a sub-agent spends from its parent's run and agent", async () => {
  await addAgents({ lead: {}, helper: {} });
  await limit({ scope: 'agent', id: 'lead', tokens: 1000 });
  const parent = await start({ agent: 'lead', budget: { tokens: 100 } });
  await ask(internalOperations.spawnSubAgents, {
    ...parent,
    callKey: 'a',
    keepsProcess: false,
    agents: [{ agent_name: 'helper', task: 't' }],
  });
  await record(await runner.takeOne(), 90);
  expect(await reserve(parent, 20)).toBe('reached');
  expect(await budgets()).toMatchObject([
    { scope: 'run', spent: { tokens: 90 } },
    { scope: 'agent', spent: { tokens: 90 } },
  ]);
  await finish(parent);
  expect((await budgets())[0].isReached).toBe(false);
});

test('an unknown price is refused by a money budget, and is never shown as zero', async () => {
  const lease = await start();
  await record(lease, 5, { key: '1', costUsd: 0.5 });
  await record(lease, 5, { key: '2', costUsd: undefined });
  await limit({ usd: 5 });
  expect(await reserve(lease, 5, { costUsd: undefined })).toBe('refused');
  expect((await ask(operations.listUsage, { projectId, by: 'model' })).items).toMatchObject([
    { key: 'm', inputTokens: 10, costUsd: null, knownCostUsd: 0.5 },
  ]);
});
