import { eventually } from '@muster/testing';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Client } from 'undici';
import { limitConnections } from './connection-limit';

test('a connection past the limit is told why, those within it work on, and a closed one makes room', async () => {
  const server = createServer({ keepAliveTimeout: 60_000 }, (_request, response) => response.end('served'));
  limitConnections(server, 2);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const clients = [1, 2, 3].map(
    () => new Client(`http://127.0.0.1:${(server.address() as AddressInfo).port}`),
  );
  async function ask(client: Client) {
    const { statusCode, headers, body } = await client.request({ method: 'GET', path: '/' });
    return [statusCode, headers['retry-after'], await body.text()];
  }
  const served = [200, undefined, 'served'];

  try {
    expect([await ask(clients[0]), await ask(clients[1])]).toEqual([served, served]);
    expect(await ask(clients[2])).toEqual([503, '1', expect.stringContaining('at most 2 connections')]);
    expect(await ask(clients[0])).toEqual(served);
    await clients[1].close();
    await eventually(async () => expect(await ask(clients[2])).toEqual(served));
  } finally {
    await Promise.all(clients.map((client) => client.destroy()));
    server.close();
  }
});
