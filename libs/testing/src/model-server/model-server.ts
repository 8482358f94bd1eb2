import { messageOf } from '@muster/contracts';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { readRequest, sendAnswer, sendError } from './messages-api';
import type { ModelRequest, ModelScript } from './script';

export interface ModelServer {
  /** The value for ANTHROPIC_BASE_URL. */
  url: string;
  port: number;
  /** Every request so far, oldest first. */
  requests: ModelRequest[];
  close(): Promise<void>;
}

/** A stand-in for the Anthropic Messages API, on loopback. */
export async function startModelServer(script: ModelScript): Promise<ModelServer> {
  const requests: ModelRequest[] = [];

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    if (incoming.method !== 'POST' || incoming.url?.split('?')[0] !== '/v1/messages') {
      return sendError(response, { status: 404, message: 'Only POST /v1/messages is scripted.' });
    }
    const { request, stream } = readRequest(await json(incoming), incoming.headersDistinct['x-api-key']?.[0]);
    requests.push(request);
    const reply = await script(request);
    if ('status' in reply) sendError(response, reply);
    else sendAnswer(response, reply, request.model, stream);
  }

  const server = createServer((incoming, response) => {
    answer(incoming, response).catch((error: unknown) =>
      sendError(response, { status: 400, message: messageOf(error) }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;

  return {
    url: `http://127.0.0.1:${port}`,
    port,
    requests,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
