import { startServers, type TestServers } from '@muster/testing';
import { ConfigError, databaseAt } from '../config';
import { createLog } from '../log';
import { openDatabase } from './open-database';

class Counted {
  name = 'Counted1798156800001';
  up = (runner) => runner.query('CREATE TABLE counted AS SELECT 1 AS n; SELECT pg_sleep(0.1)');
  down = async () => undefined;
}
class Later {
  name = 'Later1798156800002';
  up = (runner) => runner.query('INSERT INTO counted VALUES (2); SELECT pg_sleep(0.1)');
  down = async () => undefined;
}

let servers: TestServers;
const open = (name: string, ...migrations) =>
  openDatabase({
    url: databaseAt(servers.env.MUSTER_POSTGRES_URL, name),
    poolSize: 2,
    migrations,
    log: createLog('test', 'silent'),
  });

beforeAll(async () => {
  servers = await startServers();
});
afterAll(() => servers.stop());

test('replicas that start together create a database once, and later upgrade it once', async () => {
  for (const migrations of [[Counted], [Counted, Later]]) {
    const replicas = await Promise.all(Array.from({ length: 5 }, () => open('together', ...migrations)));
    for (const replica of replicas) {
      expect(await replica.query('SELECT FROM counted')).toHaveLength(migrations.length);
      await replica.close();
    }
  }
});

test('an older program refuses a newer database', async () => {
  await (await open('upgraded', Counted, Later)).close();
  const refusal = await open('upgraded', Counted).catch((error) => error);
  expect(refusal).toBeInstanceOf(ConfigError);
  expect(refusal.message).toMatch(/upgraded was upgraded by a newer Muster .* Later1798156800002/);
});
