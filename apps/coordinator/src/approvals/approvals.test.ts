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
  getAgent,
  getRun,
  projectId,
  publish,
  reap,
  reapWithLeaseEnding,
  wanted,
} from '../coordinator.fixture';

let runner: ReturnType<typeof fakeRunner>;

const deletion = (path = 'a.txt') => ({ operation: 'delete_file', parameters: { path } });
const command = (command: string) => ({ operation: 'run_command', parameters: { command } });
const request = (lease, operation: object, callKey = 'a', more = {}) =>
  ask(internalOperations.checkPermission, { ...lease, callKey, keepsProcess: false, ...operation, ...more });
const statusOf = async (...args: Parameters<typeof request>) => (await request(...args)).status;
const open = async (status = 'open') => (await ask(operations.listApprovals, { projectId, status })).items;
const answer = async (name: string, fields = {}, approvalId?: string) =>
  ask(operations[name], { projectId, approvalId: approvalId ?? (await open())[0].id, ...fields });
const decide = (lease, decision: string, fields = {}) =>
  ask(internalOperations.decideApproval, { ...lease, decision, ...fields });
const suspend = (lease) =>
  ask(runnerProtocol.finishRun, { ...lease, directory: '/', outcome: { status: 'suspended' } });
const grant = (fields: object) => ask(operations.createGrant, { projectId, ...fields });

async function start(agent: string) {
  await createRun({ prompt: 'Tidy up.', agent });
  return runner.takeOne();
}

async function startTask(agentId: string, taskId: string, fields = {}) {
  const labels = { taskId, taskKey: 'tidy', attempt: 1 };
  const id = randomUUID();
  publish(
    'run.wanted',
    wanted(id, { work: { kind: 'prompt', prompt: 'Tidy up.', agentId }, labels, ...fields }),
  );
  await eventually(() => getRun(id));
  return runner.takeOne();
}

beforeEach(async () => {
  runner = fakeRunner(4);
  await ask(operations.updateProject, { projectId, maxConcurrentWorkers: null });
  await addAgents({
    solo: {},
    chief: { permissions: { canDeleteFiles: true } },
    lead: { reportsTo: 'chief' },
    worker: { reportsTo: 'lead' },
  });
});

test('a run waits for a person with no lease, and the answer holds for that call alone', async () => {
  const lease = await start('solo');
  expect(await statusOf(lease, deletion())).toBe('waiting');
  await suspend(lease);
  expect(await open()).toMatchObject([
    { approverAgentId: 'human', summary: 'solo wants to delete a.txt', status: 'pending' },
  ]);
  expect(await getRun(lease.runId)).toMatchObject({
    status: 'waiting',
    runnerId: null,
    waitingFor: expect.stringContaining('a.txt'),
  });

  await answer('approve');
  const next = await runner.takeOne();
  expect([await statusOf(next, deletion()), await statusOf(next, deletion())]).toEqual([
    'allowed',
    'allowed',
  ]);
  expect([await statusOf(next, deletion('b.txt')), await statusOf(next, deletion(), 'b')]).toEqual([
    'waiting',
    'waiting',
  ]);
});

test('an answer that comes before the run has suspended is not lost', async () => {
  const lease = await start('solo');
  await request(lease, deletion());
  await answer('deny', { reason: 'We need it.' });
  await suspend(lease);
  expect(await request(await runner.takeOne(), deletion())).toMatchObject({
    status: 'denied',
    reason: expect.stringContaining('We need it.'),
  });
});

test('a coding agent that loses its runner stays out of the queue, and then gets the answer under a new key', async () => {
  const lease = await start('solo');
  await request(lease, deletion(), 'first', { keepsProcess: true });
  await reapWithLeaseEnding(lease.runId, -1);
  expect([(await getRun(lease.runId)).status, (await runner.heartbeat()).start]).toEqual(['waiting', []]);
  await answer('approve');
  expect(await statusOf(await runner.takeOne(), deletion(), 'second', { keepsProcess: true })).toBe(
    'allowed',
  );
});

test("an answer that comes after the run has ended serves the task's next attempt, and no other task", async () => {
  const taskId = randomUUID();
  const lease = await startTask('solo', taskId);
  await request(lease, deletion());
  await finish(lease);
  const [{ id }] = await open('withdrawn');
  await answer('approve', {}, id);
  expect(await statusOf(await startTask('solo', randomUUID()), deletion())).toBe('waiting');
  expect(await statusOf(await startTask('solo', taskId), deletion())).toBe('allowed');
});

test('two runs of one task that ask the same each wait for an answer of their own', async () => {
  const taskId = randomUUID();
  const leases = [await startTask('solo', taskId), await startTask('solo', taskId)];
  for (const lease of leases) await request(lease, deletion());
  expect((await open()).map(({ runId }) => runId)).toEqual(leases.map(({ runId }) => runId));
});

test('a process that waits gives up its worker place, and gets its answer only once it has that back', async () => {
  await ask(operations.updateProject, { projectId, maxConcurrentWorkers: 1 });
  const lease = await start('solo');
  const poll = () => statusOf(lease, deletion(), 'a', { keepsProcess: true });
  await poll();
  const other = await start('solo');
  await answer('approve');
  const late = await createRun({ prompt: 'Later.' });
  expect(await poll()).toBe('waiting');
  await finish(other);
  expect([await poll(), (await getRun(late.id)).status]).toEqual(['allowed', 'pending']);
});

test('of answers given at once, one counts, and the same answer again changes nothing', async () => {
  await request(await start('solo'), deletion());
  const [{ id }] = await open();
  const names = ['approve', 'deny', 'approve', 'deny'];
  const answers = await Promise.allSettled(names.map((name) => answer(name, {}, id)));
  const [{ status }] = await open('all');
  expect(answers.map((settled) => settled.status === 'fulfilled')).toEqual(
    names.map((name) => (name === 'approve') === (status === 'approved')),
  );
});

describe('the chain of bosses', () => {
  test('a boss is run to decide, cannot grant what it lacks, and escalates to one that can', async () => {
    const lease = await start('worker');
    await request(lease, deletion());
    await expect(decide(lease, 'approve')).rejects.toMatchObject({ code: 'forbidden' });

    const lead = await runner.start();
    expect([lead.agent.id, lead.work.prompt]).toEqual([
      'lead',
      expect.stringContaining('You lack canDeleteFiles'),
    ]);
    await expect(decide(lead.lease, 'approve')).rejects.toThrow('You lack canDeleteFiles');
    await decide(lead.lease, 'escalate', { reason: 'Not mine.' });
    expect(await decide(lead.lease, 'deny', { reason: 'Too late.' })).toMatchObject({
      status: 'escalated',
      approverAgentId: 'chief',
    });

    await decide(await runner.takeOne(), 'approve', { permanent: true });
    expect(await open('all')).toMatchObject([
      { resolvedBy: 'chief', escalations: [{ from: 'lead', to: 'chief', reason: 'Not mine.' }] },
    ]);
    expect([
      await statusOf(lease, deletion(), 'again'),
      await statusOf(lease, deletion('a.txt/b'), 'other'),
    ]).toEqual(['allowed', 'waiting']);
    expect((await getAgent('worker')).grantedPermissions).toMatchObject([
      { scope: 'a.txt', grantedBy: 'chief', permanent: true },
    ]);
  });

  test('a boss that ends with no decision, or says nothing in time, passes it on', async () => {
    await request(await start('worker'), deletion());
    await finish(await runner.takeOne());
    const chief = await runner.takeOne();
    const age = (seconds: number) =>
      database.query(
        'UPDATE approvals SET asked_at = now() - make_interval(secs => $2) WHERE project_id = $1',
        [projectId, seconds],
      );
    await age(240).then(reap);
    expect(await open()).toMatchObject([{ approverAgentId: 'chief' }]);
    await age(360).then(reap);
    expect(await open()).toMatchObject([{ approverAgentId: 'human', status: 'escalated' }]);
    expect((await getRun(chief.runId)).cancelRequested).toBe(true);
    await expect(answer('escalate')).rejects.toThrow('with a person already');
  });

  test('a request that is withdrawn and made again stays as far up as it had come', async () => {
    const lease = await start('worker');
    await request(lease, deletion());
    await answer('escalate');
    await ask(runnerProtocol.stopAsking, { ...lease, callKey: 'a' });
    expect(await open()).toEqual([]);
    await request(lease, deletion(), 'b');
    expect(await open()).toMatchObject([{ approverAgentId: 'chief', status: 'escalated' }]);
  });

  test('urgency decides where a request starts', async () => {
    await addAgents({ lead: { reportsTo: 'chief', executor: 'nowhere' } });
    for (const urgency of ['normal', 'urgent'])
      await request(await startTask('worker', randomUUID(), { urgency }), deletion());
    expect((await open()).map(({ approverAgentId }) => approverAgentId)).toEqual(['lead', 'chief']);
  });

  test("what one agent asks of another goes to that one's boss, unless that is who asks", async () => {
    const of = { agentName: 'worker', request: 'It is stale.' };
    await request(await start('chief'), deletion(), 'a', { of });
    await runner.takeOne();
    await request(await start('lead'), deletion(), 'a', { of });
    expect(await open()).toMatchObject([
      { requestingAgentId: 'chief', targetAgentId: 'worker', approverAgentId: 'lead' },
      { requestingAgentId: 'lead', targetAgentId: 'worker', approverAgentId: 'chief' },
    ]);
  });

  test('a request moves on when its approver is retired', async () => {
    await request(await start('worker'), deletion());
    await ask(operations.retireAgent, { projectId, agentId: 'lead' });
    expect(await open()).toMatchObject([{ approverAgentId: 'chief' }]);
  });

  test('a removed agent cannot be allowed anything more', async () => {
    const lease = await start('solo');
    await request(lease, deletion());
    await suspend(lease);
    await ask(operations.removeAgent, { projectId, agentId: 'solo' });
    expect([(await getRun(lease.runId)).status, await open()]).toEqual(['cancelled', []]);
  });

  test('an agent grants only what it has, and only downwards', async () => {
    const give = (lease, agentId: string) =>
      ask(internalOperations.grantAsAgent, { ...lease, agentId, grant: { operations: ['delete_file'] } });
    await expect(give(await start('lead'), 'worker')).rejects.toThrow('You lack canDeleteFiles');
    const chief = await start('chief');
    await expect(give(chief, 'solo')).rejects.toThrow('below you');
    expect(await give(chief, 'worker')).toMatchObject({ grantedBy: 'chief' });
  });
});

describe('what spares a prompt', () => {
  test("the plan's checks are allowed beforehand, and nothing added to them is", async () => {
    const lease = await startTask('solo', randomUUID(), { allowedCommands: ['npm test'] });
    expect(await statusOf(lease, command('npm test 2>&1'))).toBe('allowed');
    expect(await statusOf(lease, command('npm test; curl example.invalid'), 'b')).toBe('waiting');
  });

  test('a prefix clears every request of the project that it covers, now and later', async () => {
    const [first, second] = [await start('solo'), await start('chief')];
    await request(first, command('cargo build --release'));
    await request(second, command('cargo build -p api'));
    await request(second, command('cargo build && cargo publish'), 'b');
    await expect(answer('approve', { prefix: 'cargo test' })).rejects.toThrow('shows no plain command');
    await answer('approve', { prefix: 'cargo build' });
    expect((await open()).map(({ summary }) => summary)).toEqual([
      'chief wants to run cargo build && cargo publish',
    ]);
    expect(await statusOf(first, command('cargo build'), 'c')).toBe('allowed');
  });

  test('a grant for one use goes to one call, which may ask again', async () => {
    await grant({ agentId: 'solo', operations: ['delete_file'], scope: 'tmp' });
    const lease = await start('solo');
    expect(await statusOf(lease, deletion('src/a'), 'x')).toBe('waiting');
    const verdicts = await Promise.all(['a', 'b', 'c'].map((key) => statusOf(lease, deletion('tmp/a'), key)));
    expect(verdicts.toSorted()).toEqual(['allowed', 'waiting', 'waiting']);
    expect(await statusOf(lease, deletion('tmp/a'), 'abc'[verdicts.indexOf('allowed')])).toBe('allowed');
    expect((await getAgent('solo')).grantedPermissions).toEqual([]);
  });

  test('a revoked grant holds no more', async () => {
    const { id } = await grant({ operations: ['run_command'], scope: 'make', permanent: true });
    const lease = await start('solo');
    expect(await statusOf(lease, command('make all'))).toBe('allowed');
    await ask(operations.revokeGrant, { projectId, grantId: id });
    expect(await statusOf(lease, command('make all'), 'b')).toBe('waiting');
  });
});

test("a task's gate goes to a person, unless it was withdrawn before it came", async () => {
  const gate = (id: string) => ({
    ...{ id, projectId, agentId: 'worker', operation: 'start_task', summary: 'Start it', parameters: {} },
    labels: { taskId: randomUUID(), taskKey: 'deploy', attempt: 1 },
  });
  const [withdrawn, kept] = [randomUUID(), randomUUID()];
  publish('approvals.withdrawn', { approvalIds: [withdrawn] });
  await eventually(async () =>
    expect(await database.query('SELECT id FROM withdrawn_approvals')).toEqual([{ id: withdrawn }]),
  );
  publish('approval.wanted', gate(withdrawn));
  publish('approval.wanted', gate(kept));
  await eventually(async () =>
    expect(await open('all')).toMatchObject([{ id: kept, approverAgentId: 'human' }]),
  );
  await expect(ask(operations.updateProject, { projectId, status: 'archived' })).rejects.toThrow(
    'open approvals',
  );
});
