import { internalOperations, LIMITS, operations, runnerProtocol } from '@muster/contracts';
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
  wanted,
} from '../coordinator.fixture';
import { replyOf } from '../messages/waking-run';

const setProject = (fields: object) => ask(operations.updateProject, { projectId, ...fields });
const setAgent = (agentId: string, fields: object) =>
  ask(operations.updateAgent, { projectId, agentId, ...fields });
const messages = async () => (await ask(operations.listChatMessages, { projectId })).items;
const send = (fields: object) => ask(operations.sendMessage, { projectId, ...fields });

describe('projects', () => {
  test('a paused project starts nothing new, and finishes what is under way', async () => {
    const runner = fakeRunner(2);
    await setProject({ status: 'paused' });
    const fresh = await createRun();
    const check = randomUUID();
    publish('run.wanted', wanted(check, { continues: true }));
    await eventually(async () => expect((await runner.heartbeat()).start).toMatchObject([{ runId: check }]));
    expect((await getRun(fresh.id)).waitingFor).toBe('Its project is paused.');
    await setProject({ status: 'active' });
    expect((await getRun(fresh.id)).status).toBe('claimed');
  });

  test('a project is archived only when at rest, and then takes no change but of its status', async () => {
    const { id } = await createRun();
    await expect(setProject({ status: 'archived' })).rejects.toThrow('unfinished runs');
    await ask(operations.cancelRun, { projectId, runId: id });
    await setProject({ status: 'archived' });
    await expect(setProject({ name: 'New' })).rejects.toThrow('is archived');
    expect(await setProject({ status: 'active', name: 'New' })).toMatchObject({ name: 'New' });
  });

  test('a project with a long and urgent queue shares even one slot with another', async () => {
    const other = (await ask(operations.createProject, { name: 'Other' })).id;
    for (let count = 0; count < 6; count++) await createRun({ priority: 'urgent' });
    for (let count = 0; count < 2; count++) await createRun({ projectId: other, priority: 'low' });
    const runner = fakeRunner();
    const served = [];
    for (let turn = 0; turn < 5; turn++) {
      const started = await runner.start();
      served.push(started.projectId === other ? 'other' : 'busy');
      await finish(started.lease);
    }
    expect(served).toEqual(['busy', 'other', 'busy', 'other', 'busy']);
  });

  test('urgency orders runs of equal priority', async () => {
    const ids = [randomUUID(), randomUUID()];
    for (const [index, urgency] of ['normal', 'critical'].entries()) {
      publish('run.wanted', wanted(ids[index], { urgency }));
      await eventually(() => getRun(ids[index]));
    }
    expect((await fakeRunner().takeOne()).runId).toBe(ids[1]);
  });

  test('a paused fleet leases nothing, and its runners are told', async () => {
    const runner = fakeRunner(2);
    await createRun();
    const lease = await runner.takeOne();
    await ask(operations.pauseFleet, {});
    try {
      expect((await createRun()).waitingFor).toContain('muster resume --all');
      expect(await runner.heartbeat([lease])).toMatchObject({ frozen: true, start: [] });
    } finally {
      await ask(operations.resumeFleet, {});
    }
    expect(await runner.heartbeat([lease])).toMatchObject({ frozen: false, start: [expect.anything()] });
  });
});

describe('agents', () => {
  test('permissions have their defaults, and only supervisors may spawn', async () => {
    await addAgents({ top: {}, middle: { reportsTo: 'top' }, bottom: { reportsTo: 'middle' } });
    expect((await getAgent('bottom')).permissions).toEqual({
      ...{ canDeleteFiles: false, canRunCommands: false, canOverwriteFiles: true },
      ...{ canSpawnWorkers: false, canMessageAgents: true, canCreateAgents: false },
    });
    expect((await getAgent('middle')).permissions.canSpawnWorkers).toBe(true);
    await setAgent('bottom', { permissions: { canRunCommands: true } });
    const changed = await setAgent('bottom', { permissions: { canDeleteFiles: true }, reportsTo: null });
    expect(changed.permissions).toMatchObject({
      canRunCommands: true,
      canDeleteFiles: true,
      canSpawnWorkers: true,
    });
    await expect(setAgent('top', { reportsTo: 'middle' })).rejects.toThrow('in a circle');
  });

  test('an agent can be written with a null boss and empty lists', async () => {
    const fields = {
      projectId,
      id: 'top',
      reportsTo: null,
      inheritedFolders: [],
      scheduledTasks: [],
      grantedPermissions: [],
    };
    expect(await ask(operations.createAgent, fields)).not.toHaveProperty('reportsTo');
  });

  test('no two agents share a port, even when they are added at once', async () => {
    const add = (id: string) => ask(operations.createAgent, { projectId, id, port: 4000 });
    const added = await Promise.allSettled(['a', 'b', 'c'].map(add));
    expect(added.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
    await addAgents({ api: { port: 5000 }, web: { port: 5001 } });
    await addAgents({ api: { port: 5001 }, web: { port: 5000 }, db: { serverType: 'database' } });
    expect([(await getAgent('api')).port, (await getAgent('db')).port]).toEqual([5001, 3001]);
    await expect(setAgent('api', { port: 3001 })).rejects.toThrow('"db" has the port 3001');
  });

  test("a run is told its place, the project's knowledge and what its agent did before", async () => {
    await setProject({ knowledge: 'We use tabs.', folder: 'shop' });
    await addAgents({
      lead: {},
      api: { reportsTo: 'lead', scope: 'backend', serverType: 'api', homeFolder: './server/' },
    });
    const runner = fakeRunner();
    await createRun({ prompt: 'Add a route.', agent: 'api' });
    await finish(await runner.takeOne(), 'Added /health.');
    await createRun({ prompt: 'Add another.', agent: 'api' });
    const { session, env, projectFolder } = await runner.start();
    expect(session.briefing).toMatch(
      /You own: backend.*lead: your boss.*We use tabs\..*Add a route\. → Added \/health\./s,
    );
    expect({ env, projectFolder, folders: session.authority.folders }).toEqual({
      env: { PORT: '3001', MUSTER_SERVER_TYPE: 'api', MUSTER_PROJECT_KNOWLEDGE: 'We use tabs.' },
      projectFolder: 'shop',
      folders: ['server'],
    });
  });

  test('an heir from below gets the folders and the reports, and moves up', async () => {
    await addAgents({
      chief: {},
      lead: { reportsTo: 'chief', homeFolder: 'docs' },
      senior: { reportsTo: 'lead' },
      junior: { reportsTo: 'senior', homeFolder: 'api' },
    });
    const heir = await ask(operations.retireAgent, {
      projectId,
      agentId: 'lead',
      heir: 'junior',
      reason: 'Merged roles.',
    });
    expect(heir).toMatchObject({
      reportsTo: 'chief',
      inheritedFolders: [{ path: 'docs', fromAgent: 'lead', reason: 'Merged roles.' }],
    });
    expect((await getAgent('senior')).reportsTo).toBe('junior');
    await expect(getAgent('lead')).rejects.toMatchObject({ code: 'not_found' });
    await expect(ask(operations.retireAgent, { projectId, agentId: 'chief' })).rejects.toThrow(
      'Name an heir',
    );
  });

  test('an ephemeral agent that is released stays while it has a run', async () => {
    await addAgents({ busy: { ephemeral: true }, done: { ephemeral: true } });
    await createRun({ prompt: 'Work.', agent: 'busy' });
    for (const agentId of ['busy', 'done']) publish('agent.released', { projectId, agentId });
    await eventually(async () => {
      const agents = await database.query('SELECT id, is_leaving FROM agents WHERE project_id = $1', [
        projectId,
      ]);
      expect(agents).toEqual([{ id: 'busy', isLeaving: true }]);
    });
  });

  test('making an agent does not make its maker a supervisor', async () => {
    await addAgents({ boss: {}, worker: { reportsTo: 'boss' } });
    await ask(operations.createAgent, { projectId, id: 'made', reportsTo: 'worker', createdBy: 'worker' });
    expect((await getAgent('worker')).permissions.canSpawnWorkers).toBe(false);
  });
});

describe('messages', () => {
  let runner: ReturnType<typeof fakeRunner>;
  const read = async (lease, after = 0) => (await ask(runnerProtocol.readMail, { ...lease, after })).mail;

  beforeEach(async () => {
    runner = fakeRunner(2);
    await addAgents({ ping: {}, pong: {} });
  });

  test('a running agent is told of its mail until it has read it, and can read it again', async () => {
    await createRun({ prompt: 'Work.', agent: 'ping' });
    const lease = await runner.takeOne();
    await send({ recipient: 'ping', body: 'Use tabs.' });
    expect((await runner.heartbeat([lease])).notify).toEqual([lease]);
    const mail = await read(lease);
    expect(mail).toEqual([{ number: expect.any(Number), text: expect.stringContaining('Use tabs.') }]);
    expect([
      (await runner.heartbeat([lease])).notify,
      await read(lease),
      await read(lease, mail[0].number),
    ]).toEqual([[], mail, []]);
  });

  test('mail that a run missed wakes its agent again, whose answer goes to the person', async () => {
    await createRun({ prompt: 'Work.', agent: 'ping' });
    const lease = await runner.takeOne();
    await send({ runId: lease.runId, body: 'How far are you?' });
    await finish(lease);
    const woken = await runner.start();
    expect(woken.work.prompt).toContain('How far are you?');
    await finish(woken.lease, 'All done.');
    expect(await messages()).toMatchObject([
      { sender: 'ping', recipient: 'human', body: 'All done.' },
      { status: 'delivered' },
    ]);
  });

  test("an agent is woken in a worktree of its project's repository, and the reply says where its changes are", async () => {
    await setProject({ gitConfig: { url: 'https://git.example/app.git', defaultRef: 'trunk' } });
    const { runId } = await send({ recipient: 'ping', body: 'Fix the typo.' });
    const [{ request }] = await database.query('SELECT request FROM runs WHERE id = $1', [runId]);
    expect(request.workspace).toMatchObject({
      url: 'https://git.example/app.git',
      offBranch: { base: 'trunk' },
    });
    const result = { summary: 'Fixed.', commit: 'a'.repeat(40), baseCommit: 'b'.repeat(40) };
    expect(replyOf({ result }).body).toMatch(/^Fixed\.\n\n.*commit a{40}, and not merged/);
  });

  test('agents that keep waking each other are stopped until a person says to go on', async () => {
    await createRun({ prompt: 'Start.', agent: 'ping' });
    const statuses = [];
    async function answerTheOther() {
      const { lease, agent } = await runner.start();
      const recipient = agent.id === 'ping' ? 'pong' : 'ping';
      statuses.push(
        (await ask(internalOperations.sendAsAgent, { ...lease, recipient, body: 'You go.' })).status,
      );
      await finish(lease);
    }
    for (let round = 0; round <= LIMITS.rounds; round++) await answerTheOther();
    expect([statuses, (await runner.heartbeat()).start]).toEqual([
      [...Array(LIMITS.rounds).fill('delivered'), 'held'],
      [],
    ]);

    const [approval] = (await ask(operations.listApprovals, { projectId })).items;
    expect(approval).toMatchObject({ operation: 'continue_conversation', approverAgentId: 'human' });
    await ask(operations.approve, { projectId, approvalId: approval.id });
    await answerTheOther();
    expect(statuses.at(-1)).toBe('delivered');
  });

  test('a message to nobody, or to a run that has ended, is refused and not stored', async () => {
    await createRun({ prompt: 'Work.', agent: 'ping' });
    const lease = await runner.takeOne();
    await finish(lease);
    await expect(send({ recipient: 'pign', body: 'Hello.' })).rejects.toMatchObject({ code: 'not_found' });
    await expect(send({ runId: lease.runId, body: 'Hello.' })).rejects.toThrow('has ended');
    expect(await messages()).toEqual([]);
  });
});
