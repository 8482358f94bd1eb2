import { readConfig, wholeNumberSetting } from './config';

const env = {
  MUSTER_NATS_URL: 'nats://a:4222,nats://b:4222',
  MUSTER_POSTGRES_URL: 'postgres://me:pw@db/x?sslmode=require',
};

test('each service gets a database of its own on the shared server', () => {
  expect(readConfig('history', {}, env).databaseUrl).toBe(
    'postgres://me:pw@db/muster_history?sslmode=require',
  );
});

test("a service's own database URL wins, and an empty variable counts as unset", () => {
  const config = readConfig(
    'history',
    {},
    { ...env, MUSTER_HISTORY_DATABASE_URL: 'postgres://other/h', MUSTER_HOST: '' },
  );
  expect(config.databaseUrl).toBe('postgres://other/h');
  expect(config.common.MUSTER_HOST).toBe('127.0.0.1');
});

test('all faults are listed together, without the values', () => {
  const read = () =>
    readConfig(
      'gateway',
      { MUSTER_PORT: wholeNumberSetting(0, 10) },
      { MUSTER_NATS_URL: 'http://u:secret@h', MUSTER_PORT: 'x' },
    );
  expect(read).toThrow(
    /MUSTER_NATS_URL: Must be a URL.*\n.*MUSTER_PORT: Must be a whole.*\n.*MUSTER_POSTGRES_URL: Set it/,
  );
  expect(read).not.toThrow(/secret/);
});
