import { Sandbox } from '@muster/testing';
import { join } from 'node:path';
import { findPrograms } from './programs';

const sandbox = new Sandbox();
afterAll(() => sandbox.remove());

function installPostgres(version: number) {
  sandbox.write(`${version}/postgres`, `#!/bin/sh\necho "postgres (PostgreSQL) ${version}.4"`, 0o755);
  sandbox.write(`${version}/initdb`, '', 0o755);
  return join(sandbox.work, String(version));
}
const folders = [12, 17, 15].map(installPostgres);

async function postgresFor(dataVersion?: number) {
  const home = `home-${dataVersion}`;
  if (dataVersion) sandbox.write(`${home}/postgres/data/PG_VERSION`, `${dataVersion}\n`);
  return (await findPrograms(join(sandbox.work, home), folders)).postgres;
}

test('a new home takes the first PostgreSQL that is recent enough', async () => {
  expect(await postgresFor()).toBe(join(sandbox.work, '17/postgres'));
});

test('a home with data takes only the version that made it', async () => {
  expect(await postgresFor(15)).toBe(join(sandbox.work, '15/postgres'));
  expect(await postgresFor(16)).toBeUndefined();
});

test('Valkey serves for Redis', async () => {
  const valkey = sandbox.write('valkey-server', '', 0o755);
  expect(await findPrograms(sandbox.work, [sandbox.work])).toEqual({ redis: valkey });
});
