import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { askGateway } from './gateway-mcp';

/** What happens to the next requests for the list of tools. */
let mishaps: ((response: ServerResponse) => void)[];

const server = createServer(async (request, response) => {
  if (request.method !== 'POST') return void response.writeHead(405).end();
  const { id, method, params } = (await json(request)) as { id?: number; method: string; params?: object };
  if (id === undefined) return void response.writeHead(202).end();
  const mishap = method === 'tools/list' && mishaps.shift();
  if (mishap) return mishap(response);
  const result = { ...params, serverInfo: { name: 'test', version: '1' }, tools: [] };
  response
    .writeHead(200, { 'content-type': 'application/json' })
    .end(JSON.stringify({ jsonrpc: '2.0', id, result }));
});

beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => server.close().closeAllConnections());

function listTools() {
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
  // With this timeout, only noticing the cut connection ends the wait.
  return askGateway({ url, token: 'token' }, new AbortController().signal, (client) =>
    client.listTools({}, { timeout: 1e9 }),
  );
}

it('rides out a gateway that hangs up, is unavailable, and dies in the middle of an answer', async () => {
  mishaps = [
    (response) => response.destroy(),
    (response) => response.writeHead(503).end(),
    (response) =>
      response
        .writeHead(200, { 'content-type': 'text/event-stream' })
        .write(':\n\n', () => response.destroy()),
  ];
  expect(await listTools()).toMatchObject({ tools: [] });
  expect(mishaps).toEqual([]);
});

it('gives up at once when its token is refused', async () => {
  mishaps = [(response) => response.writeHead(401).end('The lease has ended.')];
  await expect(listTools()).rejects.toThrow('The lease has ended.');
});
