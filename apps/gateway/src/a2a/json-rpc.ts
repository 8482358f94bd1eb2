import { formatSSEErrorEvent, formatSSEEvent, SSE_HEADERS } from '@a2a-js/sdk';
import { isV1JsonRpcMethod } from '@a2a-js/sdk/compat/v0_3';
import { LegacyJsonRpcTransportHandler } from '@a2a-js/sdk/compat/v0_3/server';
import { JsonRpcTransportHandler, ServerCallContext, validateVersion } from '@a2a-js/sdk/server';
import type { FastifyRequest } from 'fastify';
import type { ServerResponse } from 'node:http';
import { toA2aError } from './errors';
import { RequestHandler } from './request-handler';
import type { Visit } from './visit';

const KEEP_ALIVE_MS = 15_000;
const SLOW_READER_MS = 30_000;

function sendJson(response: ServerResponse, body: unknown): void {
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/** Reads the next event only once the last is taken, so a client costs one event of memory. */
async function sendEvents(response: ServerResponse, events: AsyncIterable<unknown>): Promise<void> {
  const keepAlive = setInterval(
    () => response.headersSent && response.write(': keep-alive\n\n'),
    KEEP_ALIVE_MS,
  );
  try {
    for await (const event of events) {
      // Not before the first event, so that a refusal is an ordinary answer.
      if (!response.headersSent) response.writeHead(200, SSE_HEADERS);
      const patience = setTimeout(() => response.destroy(), SLOW_READER_MS);
      await new Promise((resolve) => response.write(formatSSEEvent(event), resolve));
      clearTimeout(patience);
    }
    response.end();
  } finally {
    clearInterval(keepAlive);
  }
}

/** Answers one JSON-RPC request, in the version of A2A that it speaks. */
export async function serveJsonRpc(
  visit: Visit,
  { headers, body }: Pick<FastifyRequest, 'headers' | 'body'>,
  response: ServerResponse,
): Promise<void> {
  const call = (typeof body === 'object' ? (body ?? {}) : {}) as Record<string, unknown>;
  const requestedVersion = String(headers['a2a-version'] || (isV1JsonRpcMethod(call.method) ? '1.0' : '0.3'));
  const isLegacy = requestedVersion === '0.3';
  const handler = new RequestHandler(visit);
  try {
    validateVersion(requestedVersion, await handler.getAgentCard(), 'JSONRPC');
  } catch (error) {
    const refusal = JsonRpcTransportHandler.mapToJSONRPCError(error);
    return sendJson(response, { jsonrpc: '2.0', id: call.id ?? null, error: refusal });
  }

  try {
    const transport = isLegacy
      ? new LegacyJsonRpcTransportHandler(handler)
      : new JsonRpcTransportHandler(handler);
    const answer = await transport.handle(call, new ServerCallContext({ requestedVersion }));
    if (Symbol.asyncIterator in answer) await sendEvents(response, answer);
    else sendJson(response, answer);
  } catch (thrown) {
    const known = toA2aError(thrown, visit.report);
    const error = isLegacy
      ? LegacyJsonRpcTransportHandler.mapToLegacyJSONRPCError(known)
      : JsonRpcTransportHandler.mapToJSONRPCError(known);
    const failure = { jsonrpc: '2.0', id: call.id ?? null, error };
    if (response.headersSent) response.end(formatSSEErrorEvent(failure));
    else sendJson(response, failure);
  }
}
