import { messageOf } from '@muster/contracts';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import * as chatCompletions from './chat-completions-api';
import * as messages from './messages-api';
import type { ModelRequest, ModelScript } from './script';

const APIS: Record<string, typeof messages> = {
  '/v1/messages': messages,
  '/v1/chat/completions': chatCompletions,
};
const DUMMY_KEY = 'dummy-model-key';

export interface ModelServer {
  /** The value for ANTHROPIC_BASE_URL. */
  url: string;
  port: number;
  /** Points a runner's built-in agent at this server, for both formats, with a dummy key. */
  env: Record<string, string>;
  /** Every request so far, oldest first. */
  requests: ModelRequest[];
  close(): Promise<void>;
}

/** A stand-in for the Anthropic Messages API and the OpenAI Chat Completions API, on loopback. */
export async function startModelServer(script: ModelScript): Promise<ModelServer> {
  const requests: ModelRequest[] = [];

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const api = incoming.method === 'POST' ? APIS[incoming.url?.split('?')[0] ?? ''] : undefined;
    if (!api) return messages.sendError(response, { status: 404, message: 'This route is not scripted.' });
    const apiKey =
      incoming.headersDistinct['x-api-key']?.[0] ?? incoming.headers.authorization?.replace('Bearer ', '');
    const { request, stream } = api.readRequest(await json(incoming), apiKey);
    requests.push(request);
    const reply = await script(request);
    if ('status' in reply) api.sendError(response, reply);
    else api.sendAnswer(response, reply, request.model, stream);
  }

  const server = createServer((incoming, response) => {
    answer(incoming, response).catch((error: unknown) =>
      messages.sendError(response, { status: 400, message: messageOf(error) }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;

  const url = `http://127.0.0.1:${port}`;

  return {
    url,
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: DUMMY_KEY,
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_API_KEY: DUMMY_KEY,
    },
    port,
    requests,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
