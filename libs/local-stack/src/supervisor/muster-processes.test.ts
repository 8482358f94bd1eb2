import { newSecrets } from '../secrets';
import { serverEnv } from '../servers';
import { musterProcesses } from './muster-processes';

const secrets = newSecrets();
const processes = musterProcesses({
  home: '/home',
  options: { split: true, runner: { slots: 5, directory: '/project' } },
  port: 4,
  connection: { url: 'http://127.0.0.1:4', token: secrets.adminToken },
  servers: serverEnv({ postgres: 1, nats: 2, redis: 3 }, secrets),
  userEnv: {
    ANTHROPIC_API_KEY: 'model-key',
    MUSTER_HISTORY_DATABASE_URL: 'postgres://production',
    MUSTER_HOST: '0.0.0.0',
    MUSTER_LEASE_SECONDS: '3',
  },
});

function holdersOf(text: string, part: 'env' | 'args' = 'env') {
  return processes
    .filter(({ command }) => JSON.stringify(command[part]).includes(text))
    .map(({ name }) => name);
}

test('each secret goes only to those who need it', () => {
  const services = ['gateway', 'coordinator', 'dispatcher', 'scheduler', 'history'];
  expect(holdersOf(secrets.postgres)).toEqual(services);
  expect(holdersOf(secrets.natsServices)).toEqual(services);
  expect(holdersOf(secrets.redis)).toEqual(['scheduler']);
  expect(holdersOf(secrets.adminToken)).toEqual(['gateway', 'runner']);
  expect(holdersOf('model-key')).toEqual(['runner']);
  expect(Object.values(secrets).flatMap((secret) => holdersOf(secret, 'args'))).toEqual([]);
});

test("settings for another deployment do not reach the local stack's services", () => {
  expect(holdersOf('production')).toEqual([]);
  expect(processes[0].command.env).toMatchObject({ MUSTER_HOST: '127.0.0.1', MUSTER_LEASE_SECONDS: '3' });
});
