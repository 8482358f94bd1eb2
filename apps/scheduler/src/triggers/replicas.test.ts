import { Bus, request } from '@muster/bus';
import { internalOperations, operations, SUBJECTS } from '@muster/contracts';
import { Database, type RunningService, startService } from '@muster/platform';
import { eventually, startServers, type TestServers } from '@muster/testing';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { scheduler } from '..';
import { FeedFollower } from './feed-follower';

const projectId = 'p';
const feed: object[] = [];
const received: string[] = [];
const receiver = createServer(({ headers }, response) => {
  received.push(String(headers['webhook-id']));
  response.end();
});
let servers: TestServers;
let bus: Bus;
const replicas: RunningService[] = [];
let reads = 0;

const start = async () =>
  replicas.push(
    await startService(scheduler, {
      ...servers.env,
      MUSTER_LOG_LEVEL: 'silent',
      MUSTER_CREDENTIALS_KEY: 'k'.repeat(32),
    }),
  );
const stopAll = () => Promise.all(replicas.splice(0).map((replica) => replica.stop()));
const advanceAll = () => Promise.all(replicas.map(({ app }) => app.get(FeedFollower).advance()));

function ingest(count: number, type = 'document.ingested', data = {}) {
  for (let made = 0; made < count; made++)
    feed.push({ seq: feed.length + 1, id: randomUUID(), type, projectId, data });
  bus.notify(SUBJECTS.feedGrew);
}

beforeAll(async () => {
  servers = await startServers();
  bus = await Bus.connect({ url: servers.env.MUSTER_NATS_URL, name: 'test' });
  // History's part, in pages of five.
  bus.nats.subscribe(internalOperations.readFeed.subject, {
    callback: (_error, message) => {
      const { after = feed.length } = message.json<{ input: { after?: number } }>().input;
      const through = Math.min(after + 5, feed.length);
      reads++;
      message.respond(
        JSON.stringify({
          output: { events: feed.slice(after, through), through, hasMore: through < feed.length },
        }),
      );
    },
  });
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  await start();
  await start();
});
afterAll(async () => {
  await stopAll();
  receiver.close();
  await bus.close();
  await servers.stop();
});

test('the feed is not read while nothing listens', async () => {
  ingest(3);
  await advanceAll();
  expect(reads).toBe(0);
});

test('each later event fires once and is sent once, under two replicas, across a restart and without Redis', async () => {
  const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`;
  await request(bus, operations.setAllowedRanges, { ranges: ['127.0.0.1'] });
  await request(bus, internalOperations.storeWebhook, { name: 'hook', url, events: 'document.ingested' });
  await request(bus, internalOperations.storeTrigger, {
    projectId,
    name: 'each',
    on: 'on_document_ingested',
    command: 'true',
  });

  ingest(12);
  await advanceAll();
  await stopAll();
  ingest(6);
  await servers.halt('redis');
  await start();
  await start();

  await eventually(async () => {
    const { items } = await request(bus, operations.listWebhookDeliveries, { name: 'hook' });
    expect(items.map(({ status }) => status)).toEqual(Array(18).fill('delivered'));
  });
  expect([received.length, new Set(received).size]).toEqual([18, 18]);
  const wanted = await replicas[0]!.app
    .get(Database)
    .query("SELECT FROM outbox WHERE event->>'type' = 'run.wanted'");
  expect(wanted).toHaveLength(18);
});

test('large firings are spread over transactions, even those of one event, and each happens once', async () => {
  const plan = { tasks: Array.from({ length: 140 }, (_, id) => ({ id, prompt: 'Look.' })) };
  for (const name of ['one', 'two'])
    await request(bus, internalOperations.storeTrigger, { projectId, name, on: 'document.removed', plan });
  ingest(2, 'document.removed', { text: 'x'.repeat(30_000) });

  await eventually(async () => {
    const [{ app }] = replicas;
    expect(await app.get(Database).query('SELECT seq FROM feed_cursor')).toEqual([{ seq: feed.length }]);
    const perTransaction = await app
      .get(Database)
      .query("SELECT count(*) FROM launches WHERE kind = 'plan' GROUP BY xmin::text");
    expect(perTransaction).toEqual(Array(4).fill({ count: 1 }));
  });
});

test('applying triggers says what changes, and a dry run changes nothing', async () => {
  const apply = async (command: string, dryRun = false) => {
    const triggers = { tidy: { on: 'plan_finished', filter: { severity: 'info' }, command } };
    return (await request(bus, internalOperations.applyTriggers, { projectId, triggers, dryRun })).items[0]
      ?.change;
  };
  expect([await apply('a', true), await apply('a'), await apply('a'), await apply('b')]).toEqual([
    'created',
    'created',
    'unchanged',
    'updated',
  ]);
});
