import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import {
  StreamableHTTPClientTransport,
  StreamableHTTPError,
} from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ErrorCode, McpError } from '@modelcontextprotocol/sdk/types.js';
import { messageOf, VERSION } from '@muster/contracts';
import { setTimeout as sleep } from 'node:timers/promises';

const RETRY_MS = 1000;
const MAX_TRIES = 300;
const PASSING_ERRORS: number[] = [
  ErrorCode.ConnectionClosed,
  ErrorCode.RequestTimeout,
  ErrorCode.InternalError,
];

export interface Gateway {
  url: string;
  token: string;
}

function isOutage(error: unknown): boolean {
  if (error instanceof StreamableHTTPError) return (error.code ?? 500) >= 500;
  if (error instanceof McpError) return PASSING_ERRORS.includes(error.code);
  // How `fetch` reports a connection that failed.
  return messageOf(error).includes('fetch failed');
}

/** Makes a request that is safe to repeat, through an outage of some minutes. The endpoint keeps no session. */
export async function askGateway<T>(
  { url, token }: Gateway,
  signal: AbortSignal,
  request: (client: Client) => Promise<T>,
): Promise<T> {
  for (let tries = 1; ; tries++) {
    signal.throwIfAborted();
    const client = new Client({ name: 'muster-agent', version: VERSION });
    const hangUp = (): void => void client.close();
    signal.addEventListener('abort', hangUp);
    // The SDK would wait out its timeout for an answer that can no longer come.
    client.onerror = ({ message }): void =>
      message.startsWith('SSE stream disconnected') ? hangUp() : undefined;
    try {
      const requestInit = { headers: { authorization: `Bearer ${token}` } };
      await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
      return await request(client);
    } catch (error) {
      if (!isOutage(error) || tries === MAX_TRIES)
        throw new Error(`The request to Muster's tools at ${url} failed: ${messageOf(error)}`, {
          cause: error,
        });
    } finally {
      signal.removeEventListener('abort', hangUp);
      await client.close();
    }
    await sleep(RETRY_MS, undefined, { signal });
  }
}
