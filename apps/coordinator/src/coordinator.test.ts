import { internalOperations, LIMITS, operations, runnerProtocol } from '@muster/contracts';
import { eventually } from '@muster/testing';
import { randomUUID } from 'node:crypto';
import {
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
} from './coordinator.fixture';

test("a full queue refuses a new run, but takes a task's, and has room again once one has left it", async () => {
  const limit = jest.replaceProperty(LIMITS, 'pendingRunsPerProject', 2);
  try {
    const [first] = [await createRun(), await createRun()];
    const refusal = {
      code: 'invalid_state',
      message: expect.stringContaining('2 runs that wait for a runner'),
    };
    await expect(createRun()).rejects.toMatchObject(refusal);

    const ofTask = randomUUID();
    await publish(
      'run.wanted',
      wanted(ofTask, { labels: { taskId: randomUUID(), taskKey: 'a', attempt: 1 } }),
    );
    await eventually(() => getRun(ofTask));
    await ask(operations.cancelRun, { projectId, runId: first.id });
    await createRun();
    await expect(createRun()).rejects.toMatchObject(refusal);
  } finally {
    limit.restore();
  }
});

test('a change to an HTTP session that meets its removal finds it gone', async () => {
  const caller = { name: 'admin', role: 'admin', projects: null, expiresAt: null };
  const { session } = await ask(internalOperations.createHttpSession, {
    caller,
    project_id: projectId,
    session_id: 'removed',
  });
  const { session_id } = session;
  const event = { session_id, event_type: 'session_start', timestamp: 'now' };

  const { answers } = await database.transaction(async (tx) => {
    await tx.query('DELETE FROM http_sessions WHERE id = $1', [session_id]);
    const answers = Promise.allSettled([
      ask(internalOperations.updateHttpSession, { caller, session_id, hostname: 'box' }),
      ask(internalOperations.addHttpSessionEvent, { caller, event }),
    ]);
    const waiting = "SELECT FROM pg_locks WHERE NOT granted AND locktype IN ('transactionid', 'tuple')";
    await eventually(async () => expect((await tx.query(waiting, [])).length).toBeGreaterThan(1));
    return { answers };
  });
  expect(await answers).toMatchObject([{ reason: { code: 'not_found' } }, { reason: { code: 'not_found' } }]);
});

test('runs start by priority, and then in the order in which they came', async () => {
  const ids = [];
  for (const priority of ['low', 'normal', 'urgent', 'normal']) ids.push((await createRun({ priority })).id);
  const runner = fakeRunner();
  const started = [];
  for (let turn = 0; turn < 4; turn++) {
    const lease = await runner.takeOne();
    started.push(ids.indexOf(lease.runId));
    await finish(lease);
  }
  expect(started).toEqual([2, 1, 3, 0]);
});

test('slots and the worker limit hold across replicas; commands are bound by slots alone', async () => {
  const runner = fakeRunner(5);
  await runner.heartbeat();
  const prompts = await Promise.all(Array.from({ length: 20 }, () => createRun({ prompt: 'p' })));
  expect((await runner.heartbeat()).start).toHaveLength(2);
  expect(prompts.find(({ status }) => status === 'pending').waitingFor).toContain(
    'maxConcurrentWorkers is 2',
  );
  await Promise.all(Array.from({ length: 20 }, () => createRun()));
  expect((await runner.heartbeat()).start).toHaveLength(5);
});

test('a lease just inside its deadline is left alone; one past it is fenced off', async () => {
  const runner = fakeRunner();
  const { id } = await createRun();
  const first = await runner.takeOne();
  expect(await reapWithLeaseEnding(id, 60)).toBe(0);
  expect(await reapWithLeaseEnding(id, -60)).toBe(1);
  expect((await runner.heartbeat([first])).revoke).toEqual([first]);

  const second = await runner.takeOne();
  expect(second).toEqual({ runId: id, fence: 2 });
  await expect(finish(first, 'stale')).rejects.toMatchObject({ code: 'stale_lease' });
  await expect(ask(runnerProtocol.recordLanding, { ...first, landing: null })).rejects.toMatchObject({
    code: 'stale_lease',
  });
  await finish(second, 'current');
  await finish(second, 'repeated');
  expect(await getRun(id)).toMatchObject({ status: 'completed', result: { summary: 'current' } });
});

test('five lost runners in a row fail the run, and one that leaves in good order does not count', async () => {
  const runner = fakeRunner();
  const { id } = await createRun();
  await runner.takeOne();
  await ask(runnerProtocol.deregister, runner.process);
  for (let loss = 1; loss <= 5; loss++) {
    await runner.takeOne();
    runner.process.instanceId = randomUUID();
  }
  await runner.heartbeat();
  expect(await getRun(id)).toMatchObject({ status: 'failed', fence: 6, failure: { reason: 'runner_lost' } });
});

test('a run cancelled between its claim and its start never starts', async () => {
  const runner = fakeRunner();
  await runner.heartbeat();
  const { id } = await createRun();
  await ask(operations.cancelRun, { projectId, runId: id });
  await expect(ask(runnerProtocol.startRun, { runId: id, fence: 1 })).rejects.toMatchObject({
    code: 'stale_lease',
  });
  expect((await getRun(id)).status).toBe('cancelled');
});

test('either a cancel or a landing wins, and a successor is told of the landing', async () => {
  const landing = { commit: 'a'.repeat(40), onto: 'b'.repeat(40) };
  const runner = fakeRunner(2);
  await Promise.all([createRun(), createRun()]);
  const [cancelled, landed] = [await runner.takeOne(), await runner.takeOne()];

  await ask(operations.cancelRun, { projectId, runId: cancelled.runId });
  expect(await ask(runnerProtocol.recordLanding, { ...cancelled, landing })).toEqual({ recorded: false });
  expect(await ask(runnerProtocol.recordLanding, { ...landed, landing })).toEqual({ recorded: true });
  expect((await ask(operations.cancelRun, { projectId, runId: landed.runId })).cancelRequested).toBe(false);

  await reapWithLeaseEnding(landed.runId, -60);
  expect((await ask(runnerProtocol.startRun, { runId: landed.runId, fence: 2 })).landing).toEqual(landing);

  // The push turns out not to have happened, so the cancel counts after all.
  const record = (commit) =>
    ask(runnerProtocol.recordLanding, { ...landed, fence: 2, landing: { ...landing, commit } });
  expect([await record(landing.commit), await record('c'.repeat(40))]).toEqual([
    { recorded: true },
    { recorded: false },
  ]);
});

test('a withdrawal or a pause that overtakes its run still counts, and an older word does not undo a newer', async () => {
  await fakeRunner(2).heartbeat();
  const [withdrawn, held, planId] = [randomUUID(), randomUUID(), randomUUID()];
  const received = async () => (await database.query('SELECT FROM inbox')).length;
  const before = await received();
  publish('runs.withdrawn', { runIds: [withdrawn] });
  publish('plan.updated', { id: planId, status: 'paused', version: 3 });
  publish('plan.updated', { id: planId, status: 'running', version: 2 });
  await eventually(async () => expect(await received()).toBe(before + 3));
  publish('run.wanted', wanted(withdrawn));
  publish('run.wanted', wanted(held, { labels: { planId, taskId: randomUUID(), taskKey: 'k', attempt: 1 } }));

  await eventually(async () => expect((await getRun(withdrawn)).status).toBe('cancelled'));
  await eventually(async () =>
    expect(await getRun(held)).toMatchObject({ status: 'pending', waitingFor: 'Its plan is paused.' }),
  );
  publish('plan.updated', { id: planId, status: 'running', version: 4 });
  await eventually(async () => expect((await getRun(held)).status).toBe('claimed'));
});

test("a task's checks take over its slot, ahead of other work", async () => {
  const runner = fakeRunner();
  const [work, checks] = [randomUUID(), randomUUID()];
  publish('run.wanted', wanted(work, { keepsSlot: true }));
  await eventually(() => getRun(work));
  const lease = await runner.takeOne();
  const other = await createRun({ priority: 'urgent' });
  await finish(lease);
  await database.query(
    "UPDATE runs SET slot_kept_until = now() + interval '1 hour' WHERE slot_kept_until IS NOT NULL",
  );
  expect((await getRun(other.id)).status).toBe('pending');

  publish('run.wanted', wanted(checks, { follows: work, continues: true }));
  await eventually(async () => expect((await getRun(checks)).status).toBe('claimed'));
});

test('an agent cannot report to one that does not exist, or to itself', async () => {
  await ask(operations.createAgent, { projectId, id: 'lead' });
  await expect(ask(operations.createAgent, { projectId, id: 'a', reportsTo: 'leed' })).rejects.toThrow(
    'Did you mean "lead"?',
  );
  await expect(ask(operations.createAgent, { projectId, id: 'a', reportsTo: 'a' })).rejects.toThrow(
    'in a circle: a → a',
  );
  expect((await ask(operations.listAgents, { projectId })).items).toHaveLength(1);
});

test('a late heartbeat of the process before is not taken for another restart', async () => {
  const runner = fakeRunner();
  await runner.heartbeat();
  const former = runner.process.instanceId;
  runner.process.instanceId = randomUUID();
  await createRun();
  const lease = await runner.takeOne();
  runner.process.instanceId = former;
  await expect(runner.heartbeat()).rejects.toMatchObject({ code: 'stale_lease' });
  expect(await getRun(lease.runId)).toMatchObject({ status: 'running', fence: lease.fence });
});

describe('a parent that keeps its process', () => {
  let parent;
  const spawn = async (callKey: string, agent_name = 'stranger') =>
    (
      await ask(internalOperations.spawnSubAgents, {
        ...parent,
        callKey,
        keepsProcess: true,
        agents: [{ agent_name, task: 't' }],
      })
    ).results;
  const children = async () =>
    (await ask(operations.listRuns, { projectId, parentRunId: parent.runId })).items.map(
      ({ status }) => status,
    );
  const age = (column: string, seconds: number) =>
    database.query(`UPDATE runs SET ${column} = now() - make_interval(secs => $2) WHERE project_id = $1`, [
      projectId,
      seconds,
    ]);

  beforeEach(async () => {
    const agents = { stranger: { executor: 'nowhere' } };
    await ask(internalOperations.saveTeam, { projectId, agents });
    await createRun({ prompt: 'p' });
    parent = await fakeRunner().takeOne();
  });

  test('goes on waiting without a slot when one of its two calls is cut off', async () => {
    await spawn('a');
    await spawn('b');
    await ask(internalOperations.stopWaiting, { ...parent, callKey: 'a' });
    expect(await spawn('b')).toBeNull();
    expect([(await getRun(parent.runId)).status, await children()]).toEqual([
      'waiting',
      ['pending', 'cancelled'],
    ]);
  });

  test('is told when no runner has suited its sub-agent for the whole timeout', async () => {
    await spawn('a');
    await age('created_at', 240).then(reap);
    expect(await spawn('a')).toBeNull();
    await age('created_at', 360).then(reap);
    expect(await spawn('a')).toMatchObject([
      { status: 'failed', error: expect.stringContaining('No runner suits it') },
    ]);
  });

  test('counts as working again once nobody has asked for its results for a lease', async () => {
    await spawn('a');
    await age('asked_at', 3540).then(reap);
    expect(await children()).toEqual(['pending']);
    await age('asked_at', 3660).then(reap);
    expect([(await getRun(parent.runId)).status, await children()]).toEqual(['running', ['cancelled']]);
  });
});
