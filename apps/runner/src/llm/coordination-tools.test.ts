import type { Checkpoints } from '@muster/client/runner';
import { SPAWN_META_KEY } from '@muster/contracts';
import { randomUUID } from 'node:crypto';
import { createTestRun } from '../testing/test-run';
import { openCoordinationTools } from './coordination-tools';

const gateway = {
  listTools: async () => ({ tools: [{ name: 'spawn_agents', inputSchema: {} }] }),
  callTool: jest.fn(),
};
jest.mock('./gateway-mcp', () => ({
  askGateway: (_gateway: unknown, _signal: unknown, request: (client: unknown) => unknown) =>
    request(gateway),
}));

const commit = (digit: number) => String(digit).repeat(40);

it('takes the changes of sub-agents that completed or paused, and tells of those that it did not take', async () => {
  const absorbed: string[] = [];
  const checkpoints: Checkpoints = {
    save: async () => commit(9),
    restore: async () => undefined,
    absorb: async (change) =>
      absorbed.push(change.commit) === 3 ? { conflict: 'It conflicts in a.txt.' } : {},
  };
  const { context } = createTestRun('.');
  const results = ['completed', 'paused', 'failed', 'completed'].map((status, n) => ({
    agent_name: 'helper',
    run_id: randomUUID(),
    status,
    summary: '',
    steps: 1,
    commit: commit(n),
    base_commit: commit(9),
  }));
  gateway.callTool.mockResolvedValue({ content: [], structuredContent: { total: 4, results } });

  const [spawn] = await openCoordinationTools({ ...context, checkpoints }, 'token');
  const { text } = (await spawn!.delegate({}, '1.0', context.signal)) as { text: string };

  expect(gateway.callTool.mock.lastCall[0]._meta).toEqual({
    [SPAWN_META_KEY]: { callKey: '1.0', startFrom: commit(9) },
  });
  expect(absorbed).toEqual([0, 1, 3].map(commit));
  expect(JSON.parse(text).results).toMatchObject(
    ['now in your', 'now in your', 'not applied', 'a.txt'].map((words) => ({
      files: expect.stringContaining(words),
    })),
  );
});
