import { operations, runnerProtocol } from '@muster/contracts';
import { eventually } from '@muster/testing';
import { randomBytes, randomUUID } from 'node:crypto';
import {
  ask,
  createRun,
  database,
  fakeRunner,
  finish,
  getRun,
  publish,
  reap,
  wanted,
} from '../coordinator.fixture';
import { afterRefusal, MAX_REFUSALS } from './hold-rules';

let runner: ReturnType<typeof fakeRunner>;
let login: { fingerprint: string; name: string };

const newLogin = () => ({ fingerprint: randomBytes(32).toString('hex'), name: randomUUID() });
const check = (lease, which = login) => ask(runnerProtocol.checkLogin, { ...lease, login: which });
const confirm = (lease) => ask(runnerProtocol.confirmLogin, { ...lease, login });
const refuse = (lease, cause: string, waitSeconds?: number) =>
  ask(runnerProtocol.reportRefusal, { ...lease, login, cause, waitSeconds, message: 'No.' });
const suspend = (lease) =>
  ask(runnerProtocol.finishRun, { ...lease, directory: '/', outcome: { status: 'suspended' } });
const hold = async () =>
  (await ask(operations.listHolds, {})).items.find((item) => item.login === login.name);
const statusOf = async ({ runId }) => (await getRun(runId)).status;

async function start() {
  await createRun({ prompt: 'Work.' });
  return runner.takeOne();
}

async function startInPlan(planId: string) {
  const labels = { planId, taskId: randomUUID(), taskKey: 't', attempt: 1 };
  publish('run.wanted', wanted(randomUUID(), { work: { kind: 'prompt', prompt: 'Work.' }, labels }));
  await eventually(async () => expect((await runner.heartbeat()).start).toHaveLength(1));
  return runner.takeOne();
}

async function makeDue() {
  await database.query('UPDATE holds SET resumes_at = now() WHERE fingerprint = $1', [login.fingerprint]);
  await reap();
}

beforeEach(() => {
  runner = fakeRunner(2);
  login = newLogin();
});

test('a rate limit holds its login alone, and one run tries it before the others follow', async () => {
  const [first, second] = [await start(), await start()];
  expect(await refuse(first, 'rate_limit', 3600)).toMatchObject({ status: 'held' });
  expect(await check(second, newLogin())).toEqual({ status: 'clear', isOnTrial: false });
  expect(await check(second)).toMatchObject({ status: 'held' });
  await suspend(first);
  await suspend(second);
  const { resumesAt, waitingRuns } = await hold();
  expect(waitingRuns).toBe(2);
  expect((await getRun(second.runId)).waitingFor).toMatch(
    new RegExp(`${login.name}.*${resumesAt.slice(0, 19)}`),
  );
  await finish(await start()); // Their places are free.

  await makeDue();
  let trial = await runner.takeOne();
  expect([trial.runId, await statusOf(second)]).toEqual([first.runId, 'waiting']);
  await refuse(trial, 'usage_window', 7200);
  await suspend(trial);
  expect((await getRun(second.runId)).waitingFor).toContain((await hold()).resumesAt.slice(0, 19));

  await makeDue();
  trial = await runner.takeOne();
  expect([trial.runId, await check(trial)]).toEqual([second.runId, { status: 'clear', isOnTrial: true }]);
  await confirm(trial);
  expect(await hold()).toBeUndefined();
  expect((await runner.takeOne()).runId).toBe(first.runId);
});

test('a trial that is cancelled passes to the next run', async () => {
  const [first, second] = [await start(), await start()];
  for (const lease of [first, second]) await refuse(lease, 'outage', 3600).then(() => suspend(lease));
  await makeDue();
  await finish(await runner.takeOne());
  await reap();
  expect((await runner.takeOne()).runId).toBe(second.runId);
});

test('a run that is refused time after time gives up', async () => {
  const lease = await start();
  await database.query('UPDATE runs SET refusals = $2 WHERE id = $1', [lease.runId, MAX_REFUSALS - 1]);
  expect(await refuse(lease, 'outage')).toEqual({
    status: 'failed',
    reason: expect.stringContaining('Gave up'),
  });
});

test('a bad key fails its run, holds a plan that was going well for a person, and lets new work find out', async () => {
  const planId = randomUUID();
  await finish(await startInPlan(planId));
  const first = await startInPlan(planId);
  expect(await refuse(first, 'bad_key')).toEqual({ status: 'failed' });
  await finish(first);

  const next = await startInPlan(planId);
  expect(await check(next)).toEqual({
    status: 'held',
    reason: expect.stringContaining('muster holds release'),
  });
  await suspend(next);
  const solo = await start();
  expect(await check(solo)).toEqual({ status: 'clear', isOnTrial: true });
  expect(await refuse(solo, 'bad_key')).toEqual({ status: 'failed' });
  await reap();
  expect(await statusOf(next)).toBe('waiting');

  const { id: holdId, resumesAt } = await hold();
  expect(resumesAt).toBeNull();
  await ask(operations.releaseHold, { holdId });
  expect((await runner.takeOne()).runId).toBe(next.runId);
  await expect(ask(operations.releaseHold, { holdId })).rejects.toThrow('no hold');
});

test('a choice that the rules made does not count as a plan going well', async () => {
  const [planId, runId] = [randomUUID(), randomUUID()];
  const labels = { planId, taskId: randomUUID(), taskKey: 't', attempt: 0 };
  const question = { schema: {}, judge: 'selector', staffing: { passedOver: [], rulesOnly: true } };
  publish('run.wanted', wanted(runId, { work: { kind: 'prompt', prompt: 'Choose.', question }, labels }));
  await eventually(async () => expect(await statusOf({ runId })).toBe('completed'));
  const next = await startInPlan(planId);
  await refuse(await start(), 'bad_key');
  expect(await check(next)).toEqual({ status: 'clear', isOnTrial: true });
});

test('a plan does not wait for a person for more than an hour', async () => {
  const planId = randomUUID();
  await finish(await startInPlan(planId));
  const next = await startInPlan(planId);
  await refuse(await start(), 'no_credit');
  expect(await check(next)).toMatchObject({ status: 'held' });
  await suspend(next);
  await database.query("UPDATE holds SET since = since - interval '1 hour' WHERE fingerprint = $1", [
    login.fingerprint,
  ]);
  await reap();
  expect(await refuse(await runner.takeOne(), 'no_credit')).toEqual({ status: 'failed' });
});

test('the wait doubles with each failed trial, and not with each run that is refused', () => {
  const outage = { cause: 'outage' } as const;
  const waits = [];
  let standing = afterRefusal(undefined, outage)!;
  for (let trials = 0; trials < 9; trials++) {
    waits.push(standing.secondsLeft);
    expect(afterRefusal(standing, outage)).toBeUndefined();
    standing = afterRefusal({ ...standing, secondsLeft: 0 }, outage)!;
  }
  expect(waits).toEqual([5, 10, 20, 40, 80, 160, 320, 600, 600]);
});
