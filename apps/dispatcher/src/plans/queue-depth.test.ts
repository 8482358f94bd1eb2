import { Bus, request } from '@muster/bus';
import { internalOperations, LIMITS, operations } from '@muster/contracts';
import { startService } from '@muster/platform';
import { startServers } from '@muster/testing';
import { dispatcher } from '..';

test("a plan is refused whole when its project's unfinished tasks leave no room, until some have ended", async () => {
  jest.replaceProperty(LIMITS, 'unfinishedTasksPerProject', 3);
  const servers = await startServers();
  const service = await startService(dispatcher, { ...servers.env, MUSTER_LOG_LEVEL: 'silent' });
  const bus = service.app.get(Bus);
  const start = (projectId: string, ids: string[], idempotencyKey?: string) => {
    const tasks = ids.map((id) => ({ id, command: 'true', approval: 'before' }));
    return request(bus, internalOperations.startPlan, { projectId, plan: { tasks } }, { idempotencyKey });
  };

  try {
    const first = await start('p', ['a', 'b'], 'first');
    await expect(start('p', ['a', 'b'])).rejects.toMatchObject({
      code: 'invalid_state',
      message: expect.stringContaining('may hold 3 unfinished tasks, and hold 2'),
    });
    await start('p', ['a']);
    expect((await start('p', ['a', 'b'], 'first')).id).toBe(first.id);
    await start('other', ['a', 'b', 'c']);

    await request(bus, operations.cancelPlan, { projectId: 'p', planId: first.id });
    await start('p', ['a', 'b']);
    expect((await request(bus, operations.listPlans, { projectId: 'p' })).items).toHaveLength(3);
  } finally {
    await service.stop();
    await servers.stop();
  }
});
