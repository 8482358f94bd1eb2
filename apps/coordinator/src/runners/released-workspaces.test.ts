import { operations, runnerProtocol } from '@muster/contracts';
import { eventually } from '@muster/testing';
import { ask, createRun, fakeRunner, projectId, publish } from '../coordinator.fixture';

test('a runner that missed the order to remove a worktree is told with its next heartbeat', async () => {
  const [ended, going] = [await createRun(), await createRun()];
  await ask(operations.cancelRun, { projectId, runId: ended.id });
  publish('workspace.released', { key: 'released' });
  const { process, offer } = fakeRunner();
  const keptWorkspaces = ['released', 'needed', ended.id, going.id];
  await eventually(async () => {
    const { orders } = await ask(runnerProtocol.heartbeat, { ...process, offer, leases: [], keptWorkspaces });
    expect(orders.releaseWorkspaces.sort()).toEqual([ended.id, 'released'].sort());
  });
});
