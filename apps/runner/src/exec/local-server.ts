import { messageOf } from '@muster/contracts';
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';

export interface LocalRequest {
  method: string;
  path: string;
  /** With its "?", or empty. */
  query: string;
  body: string;
  /** Aborted when the client hangs up. */
  signal: AbortSignal;
}

/** JSON as text, or an error in the HTTP runner protocol's shape. */
export type Answer = { status: number } & ({ text: string } | { detail: string });

export interface LocalServer {
  /** It ends in `secret`, since any user of the machine can reach a loopback port. */
  url: string;
  secret: string;
  close(): Promise<void>;
}

type Handler = (request: LocalRequest) => Promise<Answer>;

function startsWith(path: string, prefix: string): boolean {
  const given = Buffer.from(path).subarray(0, prefix.length);
  return given.length === prefix.length && timingSafeEqual(given, Buffer.from(prefix));
}

async function answer(
  request: IncomingMessage,
  signal: AbortSignal,
  { prefix, maxBodyBytes }: { prefix: string; maxBodyBytes: number },
  handle: Handler,
): Promise<Answer> {
  const { headers, method = '', url = '' } = request;
  // A web page can reach a loopback port, by its address or by a name of its own that points there.
  if (headers.origin !== undefined || !/^(127\.0\.0\.1|localhost):\d+$/i.test(headers.host ?? ''))
    return { status: 403, detail: 'This port serves only programs on this machine, and no web page.' };
  if (!startsWith(url, prefix))
    return {
      status: 401,
      detail: 'Use the whole URL that AGENT_ORCHESTRATOR_API_URL was given, with its path.',
    };

  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= maxBodyBytes) chunks.push(chunk);
  }
  if (size > maxBodyBytes) return { status: 413, detail: `A body has at most ${maxBodyBytes} bytes.` };
  const { pathname, search } = new URL(`http://localhost/${url.slice(prefix.length).replace(/^\//, '')}`);
  return handle({ method, path: pathname, query: search, body: Buffer.concat(chunks).toString(), signal });
}

/** A small JSON server on loopback, for the programs of the HTTP runner protocol. */
export async function serveLocally(
  { port, maxBodyBytes }: { port: number; maxBodyBytes: number },
  handle: Handler,
): Promise<LocalServer> {
  const secret = randomBytes(24).toString('hex');
  const prefix = `/${secret}`;
  const server = createServer((request, response) => {
    const hangUp = new AbortController();
    response.once('close', () => hangUp.abort());
    void answer(request, hangUp.signal, { prefix, maxBodyBytes }, handle)
      .catch((error: unknown): Answer => ({ status: 500, detail: messageOf(error) }))
      .then((reply) => {
        const text = 'text' in reply ? reply.text : JSON.stringify({ detail: reply.detail });
        response.statusCode = reply.status;
        response.setHeader('content-type', 'application/json').end(text);
      });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix}`,
    secret,
    close: async () => {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
