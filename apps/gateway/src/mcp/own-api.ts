import { createClient, type MusterClient } from '@muster/client';
import type { FastifyRequest, InjectOptions } from 'fastify';
import { tokenIn } from '../tokens/rules';

const RETRY_MS = 5000;

/**
 * The API as the sender of this request may use it. Each call goes through the gateway's own routes, in this
 * process, so that it is limited and audited like any other.
 */
export function apiAs({ server, headers, socket }: FastifyRequest): MusterClient {
  const forwardedFor = headers['x-forwarded-for'];
  const inject = async (url: string, init: RequestInit): Promise<Response> => {
    const answer = await server.inject({
      url,
      method: init.method as InjectOptions['method'],
      headers: { ...(init.headers as object), ...(forwardedFor && { 'x-forwarded-for': forwardedFor }) },
      payload: init.body as string | undefined,
      remoteAddress: socket.remoteAddress,
    });
    return new Response(answer.body, { status: answer.statusCode });
  };
  return createClient({ url: '', token: tokenIn(headers) ?? '', fetch: inject }, { retryForMs: RETRY_MS });
}
