import { Redis } from 'ioredis';
import { connect } from 'nats';
import { Client } from 'pg';
import { PROBES } from './probes';
import { startServers, type TestServers } from './test-servers';

let servers: TestServers;
beforeAll(async () => void (servers = await startServers()));
afterAll(() => servers.stop());

async function sql(text) {
  const client = new Client(servers.env.MUSTER_POSTGRES_URL);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

function natsAt(url) {
  const { host, username, password } = new URL(url);
  return connect({ servers: host, user: username, pass: password });
}

async function withStores(use) {
  const nats = await natsAt(servers.env.MUSTER_NATS_URL);
  const redis = new Redis(servers.env.MUSTER_REDIS_URL);
  try {
    return await use((await nats.jetstreamManager()).streams, redis);
  } finally {
    await Promise.all([nats.close(), redis.quit()]);
  }
}

test.each(['postgres', 'nats', 'redis'])('%s refuses a wrong password', async (name) => {
  const variable = `MUSTER_${name.toUpperCase()}_URL`;
  const url = Object.assign(new URL(servers.env[variable]), { password: 'wrong' });
  await expect(PROBES[name]({ [variable]: url.href })).rejects.toBeDefined();
});

test('PostgreSQL keeps SCRAM passwords and commits to disk', async () => {
  const [row] = await sql(
    `SELECT rolpassword, current_setting('fsync') AS fsync, current_setting('synchronous_commit') AS commit
     FROM pg_authid WHERE rolname = current_user`,
  );
  expect(row).toEqual({ rolpassword: expect.stringMatching(/^SCRAM-SHA-256/), fsync: 'on', commit: 'on' });
});

test('data survives a halt, and not a wipe', async () => {
  const read = () =>
    withStores(async (streams, redis) => [await streams.names().next(), await redis.get('key')]);
  await sql('CREATE TABLE kept AS SELECT 1 AS one');
  await withStores((streams, redis) =>
    Promise.all([streams.add({ name: 'KEPT' }), redis.set('key', 'kept')]),
  );

  for (const name of ['postgres', 'nats', 'redis']) {
    await servers.halt(name);
    await expect(PROBES[name](servers.env)).rejects.toBeDefined();
    await servers.resume(name);
  }
  expect(await sql('SELECT * FROM kept')).toEqual([{ one: 1 }]);
  expect(await read()).toEqual([['KEPT'], 'kept']);

  await servers.wipe('nats');
  await servers.wipe('redis');
  expect(await read()).toEqual([[], null]);
});
