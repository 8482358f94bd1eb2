import { Database, Health, type RunningService, startService } from '@muster/platform';
import { eventually, startServers, type TestServers } from '@muster/testing';
import { Queue } from 'bullmq';
import { Redis } from 'ioredis';
import { randomUUID } from 'node:crypto';
import { scheduler } from '..';
import { TimersService } from './timers.service';

let servers: TestServers;
let service: RunningService;

const isReady = async () => (await service.app.get(Health).readiness()).ready;
const firings = async (timerId: string) =>
  (
    await service.app
      .get(Database)
      .query("SELECT FROM outbox WHERE event->'data'->>'timerId' = $1", [timerId])
  ).length;

async function setTimer(inMs: number) {
  const timer = {
    timerId: randomUUID(),
    planId: randomUUID(),
    taskId: randomUUID(),
    dueAt: new Date(Date.now() + inMs).toISOString(),
  };
  await service.app.get(Database).transaction((tx) => service.app.get(TimersService).set(tx, [timer]));
  return timer.timerId;
}

beforeAll(async () => {
  servers = await startServers();
  await servers.halt('redis');
  service = await startService(scheduler, { ...servers.env, MUSTER_LOG_LEVEL: 'silent' });
});
afterAll(async () => {
  await service.stop();
  await servers.stop();
});

test('without Redis the service is not ready, yet an overdue timer fires and one not yet due does not', async () => {
  expect(await isReady()).toBe(false);
  const [overdue, early] = [await setTimer(-60_000), await setTimer(600_000)];
  await service.app.get(TimersService).rescue();
  await eventually(async () => expect([await firings(overdue), await firings(early)]).toEqual([1, 0]));
});

test('once Redis is there, a delayed job fires the timer, also after Redis is wiped', async () => {
  for (const bringUp of [() => servers.resume('redis'), () => servers.wipe('redis')]) {
    await bringUp();
    await eventually(async () => expect(await isReady()).toBe(true));
    // The row is far from due, so only the job can fire it.
    const timerId = await setTimer(600_000);
    const redis = new Redis(servers.env.MUSTER_REDIS_URL);
    const queue = new Queue('timers', { connection: redis, prefix: 'muster' });
    await eventually(async () => (await queue.getDelayed()).find(({ name }) => name === timerId)!.promote());
    await queue.close();
    redis.disconnect();
    await eventually(async () => expect(await firings(timerId)).toBe(1));
  }
});
