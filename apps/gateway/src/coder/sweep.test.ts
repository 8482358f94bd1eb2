import { nameForSession, openCoder } from '@muster/coder';
import { startCoderStandIn } from '@muster/testing';
import { randomUUID } from 'node:crypto';
import { sweep } from './sweep';

it('removes only the tasks of ended runs of this stack, unless their agent keeps them', async () => {
  const server = await startCoderStandIn({ tasks: 'stable' });
  const now = Date.now();
  const ago = (seconds: number) => new Date(now - seconds * 1000).toISOString();
  const runs = new Map();
  const agents = { plain: {}, keeper: { coder: { keep: true } } };
  for (const [title, run] of Object.entries({
    leaked: { finishedAt: ago(61), agentId: 'plain' },
    recent: { finishedAt: ago(59), agentId: 'plain' },
    running: { finishedAt: null, agentId: 'plain' },
    kept: { finishedAt: ago(61), agentId: 'keeper' },
    foreign: undefined,
  })) {
    const sessionId = randomUUID();
    runs.set(sessionId, run);
    server.addTask({ title, name: nameForSession(sessionId) });
  }
  server.addTask({ title: 'by hand' });

  const stack = { latestRun: async (id) => runs.get(id), agentOf: async (run) => agents[run.agentId] };
  expect(await sweep(openCoder(server), stack, now).finally(() => server.close())).toBe(1);
  expect(server.tasks.map(({ title }) => title)).toEqual(['recent', 'running', 'kept', 'foreign', 'by hand']);
});
