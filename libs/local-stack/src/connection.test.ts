import { Sandbox } from '@muster/testing';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { forgetConnection, readConnection, saveConnection } from './connection';

const local = { url: 'http://127.0.0.1:8765', token: 'local' };
let sandbox: Sandbox;
let file: string;
const read = (env = {}) => readConnection({ ...sandbox.env, ...env });

beforeEach(() => {
  sandbox = new Sandbox();
  saveConnection(sandbox.env.MUSTER_HOME, local);
  file = join(sandbox.env.MUSTER_HOME, 'connection.json');
});
afterEach(() => sandbox.remove());

test('only its owner can read the file', () => {
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test.each([
  [{}, local],
  [{ MUSTER_URL: '', MUSTER_TOKEN: '' }, local],
  [{ MUSTER_TOKEN: 'other\n' }, { ...local, token: 'other' }],
  [{ MUSTER_URL: 'http://localhost:8765/' }, local],
  [
    { MUSTER_URL: 'https://fleet.example/', MUSTER_TOKEN: 'far' },
    { url: 'https://fleet.example', token: 'far' },
  ],
])('with %j it gives %j', async (env, expected) => {
  expect(await read(env)).toEqual(expected);
});

test.each(['http://127.0.0.1:8766', 'https://127.0.0.1:8765', 'http://localhost.example:8765'])(
  "the file's token is not given to %s",
  async (url) => {
    await expect(read({ MUSTER_URL: url })).rejects.toThrow('Set MUSTER_TOKEN');
  },
);

test('an address without a scheme is refused', async () => {
  await expect(read({ MUSTER_URL: 'localhost:8765', MUSTER_TOKEN: 't' })).rejects.toThrow('such as http://');
});

test('a home that was never started names no stack', async () => {
  expect(await read({ MUSTER_HOME: sandbox.folder('new') })).toBeUndefined();
});

test('a file saved by an editor reads the same, and a damaged one is named', async () => {
  writeFileSync(file, `\uFEFF${JSON.stringify(local)}\r\n`);
  expect(await read()).toEqual(local);
  writeFileSync(file, '{"url":');
  await expect(read()).rejects.toThrow(`${file} is damaged`);
});

test("a login wins over the local stack, and leaves that one's file alone", async () => {
  const login = { url: 'https://fleet.example/muster', token: 'mine' };
  saveConnection(sandbox.env.MUSTER_HOME, login, 'login');
  expect(await read()).toEqual(login);
  expect(await read({ MUSTER_URL: local.url })).toEqual(local);
  await expect(read({ MUSTER_URL: 'https://fleet.example/other' })).rejects.toThrow('Set MUSTER_TOKEN');
  forgetConnection(sandbox.env.MUSTER_HOME, 'login');
  expect(await read()).toEqual(local);
});
