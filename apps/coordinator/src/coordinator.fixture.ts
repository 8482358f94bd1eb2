import { Bus, request } from '@muster/bus';
import { eventSubject, internalOperations, operations, runnerProtocol } from '@muster/contracts';
import { Database, type RunningService, startService } from '@muster/platform';
import { startServers, type TestServers } from '@muster/testing';
import { randomUUID } from 'node:crypto';
import { coordinator } from '.';
import { LeaseReaper } from './leases/lease-reaper';

// Two replicas of the coordinator, and runners that are played by hand. Importing this sets them up.

let servers: TestServers;
export let replicas: RunningService[];
export let bus: Bus;
export let database: Database;
/** Each test has a project and a tag of this name, so that its runs and runners meet no others. */
export let projectId: string;

export const ask = (operation, input) => request(bus, operation, input);
export const createRun = (fields = {}) =>
  ask(operations.createRun, {
    projectId,
    tags: [projectId],
    ...('prompt' in fields ? {} : { command: 'x' }),
    ...fields,
  });
export const getRun = (runId: string) => ask(operations.getRun, { projectId, runId });
export const finish = (lease, summary = 'done') =>
  ask(runnerProtocol.finishRun, {
    ...lease,
    directory: '/',
    outcome: { status: 'completed', result: { summary } },
  });
export const publish = (type, data: object) =>
  bus.notify(eventSubject(type), { id: randomUUID(), type, data });
export const wanted = (id: string, fields = {}) => ({
  id,
  projectId,
  work: { kind: 'command', command: 'x' },
  priority: 0,
  demands: { tags: [projectId] },
  ...fields,
});

export function fakeRunner(slots = 1) {
  const process = { runnerId: randomUUID(), instanceId: randomUUID() };
  const offer = {
    hostname: 'box',
    projectDir: '/',
    executorProfile: 'default',
    capabilities: ['command', 'acp'],
    tags: [projectId],
    requireMatchingTags: true,
    slots,
    draining: false,
  };
  const heartbeat = async (leases = []) =>
    (await ask(runnerProtocol.heartbeat, { ...process, offer, leases })).orders;
  const start = async () => {
    const [lease] = (await heartbeat()).start;
    return { lease, ...(await ask(runnerProtocol.startRun, lease)) };
  };
  return {
    process,
    offer,
    heartbeat,
    start,
    takeOne: async () => (await start()).lease,
  };
}

export async function reapWithLeaseEnding(runId: string, inSeconds: number) {
  await database.query('UPDATE runs SET lease_expires_at = now() + make_interval(secs => $2) WHERE id = $1', [
    runId,
    inSeconds,
  ]);
  return reap();
}

beforeAll(async () => {
  servers = await startServers();
  const env = { ...servers.env, MUSTER_LOG_LEVEL: 'silent', MUSTER_LEASE_SECONDS: '3600' };
  replicas = await Promise.all([startService(coordinator, env), startService(coordinator, env)]);
  bus = replicas[0]!.app.get(Bus);
  database = replicas[0]!.app.get(Database);
});
beforeEach(async () => {
  projectId = (await ask(operations.createProject, { name: 'Test', maxConcurrentWorkers: 2 })).id;
});
afterAll(async () => {
  await Promise.all(replicas.map((replica) => replica.stop()));
  await servers.stop();
});

export const reap = () => replicas[0]!.app.get(LeaseReaper).reap(() => true);
/** Their runs go to this test's runners alone. */
export const addAgents = (agents: Record<string, object>) =>
  ask(internalOperations.saveTeam, {
    projectId,
    agents: Object.fromEntries(
      Object.entries(agents).map(([id, agent]) => [id, { demands: { tags: [projectId] }, ...agent }]),
    ),
  });
export const getAgent = (agentId: string) => ask(operations.getAgent, { projectId, agentId });
