import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { ReadResourceRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { CheckedServer } from './checked-server';

async function ask(method: string, params: object) {
  const server = new CheckedServer({ name: 'test', version: '1' }, { capabilities: { resources: {} } });
  server.setRequestHandler(ReadResourceRequestSchema, ({ params: { uri } }) => ({
    contents: [{ uri, text: '' }],
  }));
  const [near, far] = InMemoryTransport.createLinkedPair();
  await server.connect(far);
  const answer = new Promise((resolve) => (near.onmessage = resolve));
  await near.send({ jsonrpc: '2.0', id: 1, method, params });
  return answer;
}

test.each([
  ['resources/read', { uri: 1 }, 'params.uri'],
  ['initialize', {}, 'params.protocolVersion'],
])('%s with %j is refused as invalid, at its place', async (method, params, place) => {
  expect(await ask(method, params)).toMatchObject({
    error: { code: -32602, message: expect.stringContaining(place) },
  });
});

test('a valid request reaches its handler', async () => {
  expect(await ask('resources/read', { uri: 'a://b' })).toMatchObject({
    result: { contents: [{ uri: 'a://b' }] },
  });
});
