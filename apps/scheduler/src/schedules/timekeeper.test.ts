import { Database, type RunningService, startService } from '@muster/platform';
import { startServers, type TestServers } from '@muster/testing';
import { randomUUID } from 'node:crypto';
import { scheduler } from '..';
import { Launcher } from '../launches/launcher';
import { SchedulesService } from './schedules.service';
import { Timekeeper } from './timekeeper';

const YEAR_MS = 366 * 86_400_000;
const request = { operationName: 'test' };

let servers: TestServers;
let service: RunningService;

/** It is never due by the real clock, so only the test fires it. */
async function addYearly(settings: object) {
  const schedules = service.app.get(SchedulesService);
  const address = { projectId: randomUUID(), scheduleId: 'job' };
  const cron = `0 0 1 ${((new Date().getUTCMonth() + 6) % 12) + 1} *`;
  const action = { type: 'command', command: 'true' } as const;
  await schedules.add(
    { projectId: address.projectId, id: 'job', settings: { cron, ...settings }, action },
    request,
  );
  const { uuid, nextRunAt } = await schedules.get(address);
  const database = service.app.get(Database);
  const firings = async () => (await schedules.listFirings({ ...address, limit: 100 })).items.reverse();
  return {
    firings,
    read: () => schedules.get(address),
    fireAfter: (years: number, ms = 0) => {
      const due = new Date(nextRunAt!);
      return service.app.get(Timekeeper).fire(uuid, due.setUTCFullYear(due.getUTCFullYear() + years) + ms);
    },
    wanted: async () =>
      (
        await database.query(
          "SELECT FROM outbox WHERE event->>'type' = 'run.wanted' AND event->>'projectId' = $1",
          [address.projectId],
        )
      ).length,
    end: async (index: number, status: 'success' | 'failed') => {
      const ending = { status, output: `run ${index}`, error: status === 'failed' ? 'Broke.' : null };
      const ids = [(await firings())[index]!.runId!];
      await database.transaction((tx) => service.app.get(Launcher).end(tx, ids, async () => ending));
    },
  };
}

beforeAll(async () => {
  servers = await startServers();
  service = await startService(scheduler, { ...servers.env, MUSTER_LOG_LEVEL: 'silent' });
});
afterAll(async () => {
  await service.stop();
  await servers.stop();
});

test('a time fires once however many try, not early, and not again after the clock is set back', async () => {
  const job = await addYearly({ overlap: 'allow' });
  await job.fireAfter(0, -1);
  expect(await job.wanted()).toBe(0);
  await Promise.all([0, 1, 2, 3, 4].map((late) => job.fireAfter(0, late)));
  await job.fireAfter(0, -YEAR_MS);
  await job.fireAfter(0);
  expect(await job.wanted()).toBe(1);
});

test.each([
  [
    'once',
    [
      ['skipped', 3],
      ['running', 1],
    ],
    1,
  ],
  ['skip', [['skipped', 4]], 0],
])('after an outage, "%s" gives %j', async (missed, entries, runs) => {
  const job = await addYearly({ missed });
  await job.fireAfter(3, 3_600_000);
  expect((await job.firings()).map(({ status, count }) => [status, count])).toEqual(entries);
  expect(await job.wanted()).toBe(runs);
});

test('skips in a row share an entry, and a catch-up waits for the run before it', async () => {
  const job = await addYearly({});
  for (const year of [0, 1, 2]) await job.fireAfter(year);
  await job.fireAfter(3, 3_600_000);
  expect(await job.firings()).toMatchObject([
    { status: 'running' },
    { reason: 'overlap', count: 2 },
    { status: 'queued' },
  ]);
  await job.end(0, 'success');
  expect((await job.read()).tally).toMatchObject({ runCount: 2, skippedCount: 2, lastRunStatus: 'running' });
});

test('of overlapping runs the newest has the last word, and an end heard twice counts once', async () => {
  const job = await addYearly({ overlap: 'allow', pauseAfterFailures: 2 });
  for (const year of [0, 1]) await job.fireAfter(year);
  await job.end(1, 'success');
  await job.end(0, 'failed');
  await job.end(0, 'failed');
  expect(await job.read()).toMatchObject({
    pausedReason: null,
    tally: { lastRunStatus: 'success', lastOutput: 'run 1', failuresInARow: 1 },
  });
});
