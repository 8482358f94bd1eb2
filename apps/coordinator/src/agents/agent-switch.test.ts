import { operations } from '@muster/contracts';
import { addAgents, ask, createRun, fakeRunner, finish, getRun, projectId } from '../coordinator.fixture';

test('a stopped agent finishes what it has, and is leased nothing more until it is started', async () => {
  const runner = fakeRunner(1);
  await addAgents({ ada: {}, bob: {} });
  const address = { projectId, agentId: 'ada' };
  await createRun({ prompt: 'Under way.', agent: 'ada' });
  const underWay = await runner.takeOne();
  const before = await createRun({ prompt: 'Before.', agent: 'ada' });

  expect(await ask(operations.stopAgent, address)).toMatchObject({ stopped: true });
  const after = await createRun({ prompt: 'After.', agent: 'ada' });
  const others = await createRun({ prompt: 'Of another agent.', agent: 'bob' });
  await finish(underWay);
  const next = await runner.takeOne();
  expect(next.runId).toBe(others.id);
  await finish(next);
  for (const { id } of [before, after])
    expect(await getRun(id)).toMatchObject({
      status: 'pending',
      waitingFor: expect.stringContaining('muster agents start ada'),
    });

  expect(await ask(operations.startAgent, address)).toMatchObject({ stopped: false });
  expect((await runner.takeOne()).runId).toBe(before.id);
  await expect(ask(operations.stopAgent, { projectId, agentId: 'adda' })).rejects.toThrow('no agent "adda"');
});
