import { Bus, keepAsker, request } from '@muster/bus';
import { platformOperations } from '@muster/contracts';
import { eventually, startServers, type TestServers } from '@muster/testing';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { databaseAt } from './config';
import { openDatabase } from './database/open-database';
import { createLog } from './log';

/** Longer than any silence that is tolerated. */
const SLOW_SECONDS = 7;
const NEVER_MS = 3_600_000;
let servers: TestServers;
const closers: (() => unknown)[] = [];

/** Stands before a server, and can make it look frozen: connections open, and nothing is read. */
async function freezable(serverUrl: string) {
  const url = new URL(serverUrl);
  const target = { host: url.hostname, port: Number(url.port) };
  const sockets = new Set<Socket>();
  let isFrozen = false;
  const proxy = createServer((client) => {
    const server = connect(target);
    for (const [from, to] of [
      [client, server],
      [server, client],
    ] as const) {
      sockets.add(
        from
          .on('data', (data) => to.write(data))
          .on('close', () => to.destroy())
          .on('error', () => undefined),
      );
      if (isFrozen) from.pause();
    }
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  url.host = `127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const cut = () => {
    proxy.close();
    sockets.forEach((socket) => socket.destroy());
  };
  closers.push(cut);
  const setFrozen = (value: boolean) => {
    isFrozen = value;
    sockets.forEach((socket) => (value ? socket.pause() : socket.resume()));
  };
  return { url: url.href, setFrozen, cut };
}

async function databaseOn(serverUrl: string, name: string) {
  const url = databaseAt(serverUrl, name);
  const database = await openDatabase({
    url,
    poolSize: 2,
    migrations: [],
    log: createLog('gateway', 'silent'),
  });
  closers.push(() => database.close());
  return database;
}

/** Asks a service that handles each request as `handle` does. */
async function ask(handle: (message) => unknown, url = servers.env.MUSTER_NATS_URL) {
  const bus = await Bus.connect({ url, name: 'test' });
  closers.push(() => bus.close());
  const operation = { ...platformOperations.history.checkReadiness, subject: randomUUID() };
  bus.nats.subscribe(operation.subject, { callback: (_error, message) => void handle(message) });
  return request(bus, operation, {}, { timeoutMs: NEVER_MS });
}

beforeAll(async () => void (servers = await startServers()));
afterAll(async () => {
  for (const close of closers.reverse()) await close();
  await servers.stop();
});

test.concurrent(
  'a frozen PostgreSQL is "unavailable", and its transaction is gone when it thaws',
  async () => {
    const postgres = await freezable(servers.env.MUSTER_POSTGRES_URL);
    const database = await databaseOn(postgres.url, 'frozen');
    const stalled = database.transaction(async (tx) => {
      await tx.query('CREATE TABLE half_made ()');
      postgres.setFrozen(true);
      await tx.query('SELECT 1');
    });
    await expect(stalled).rejects.toMatchObject({
      code: 'unavailable',
      message: expect.stringContaining('does not answer'),
    });

    postgres.setFrozen(false);
    await eventually(async () =>
      expect(await database.query("SELECT to_regclass('half_made') AS made")).toEqual([{ made: null }]),
    );
  },
);

test.concurrent('a server that refuses connections is "unavailable", whatever its reason', async () => {
  const admin = await databaseOn(servers.env.MUSTER_POSTGRES_URL, 'admin');
  const database = await databaseOn(servers.env.MUSTER_POSTGRES_URL, 'closed');
  await admin.query('ALTER DATABASE closed ALLOW_CONNECTIONS false');
  await admin.query("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'closed'");
  await eventually(() =>
    expect(database.query('SELECT 1')).rejects.toMatchObject({
      code: 'unavailable',
      message: expect.stringContaining('not currently accepting connections'),
    }),
  );
});

test.concurrent('a slow statement is left alone', async () => {
  const database = await databaseOn(servers.env.MUSTER_POSTGRES_URL, 'slow');
  expect(await database.query(`SELECT 1 AS one FROM pg_sleep(${SLOW_SECONDS})`)).toEqual([{ one: 1 }]);
});

test.concurrent(
  'a request does not wait out its timeout for a service that gives no sign of life',
  async () => {
    await expect(ask(() => undefined)).rejects.toMatchObject({
      code: 'unavailable',
      message: 'The history service does not answer. Try again shortly.',
    });
  },
);

test.concurrent('a request waits for a service that is slow', async () => {
  const answer = ask(async (message) => {
    await sleep(SLOW_SECONDS * 1000).finally(keepAsker(message, () => true));
    message.respond(JSON.stringify({ output: 'late' }));
  });
  expect(await answer).toBe('late');
});

test.concurrent('a request ends with its connection to NATS', async () => {
  const nats = await freezable(servers.env.MUSTER_NATS_URL);
  await expect(ask(nats.cut, nats.url)).rejects.toMatchObject({
    code: 'unavailable',
    message: expect.stringContaining('NATS is not reachable'),
  });
});
