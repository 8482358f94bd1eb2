import { join } from 'node:path';

export const FIXTURES = join(__dirname, 'fixtures');
export const OPENAPI_SNAPSHOT = join(FIXTURES, 'openapi.json');

/** Made up. It opens nothing but the made-up credential of the fixtures. */
export const FIXTURE_KEY = 'only-for-the-fixtures-of-the-compatibility-tests';
export const PROJECT = 'fixture';
export const PLACE = { root: '/example', hostname: 'example-host' };
