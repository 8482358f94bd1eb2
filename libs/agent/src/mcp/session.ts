import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport, SseError } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import { VERSION } from '@muster/contracts';
import type { Endpoint } from './endpoint';
import { ProcessTransport, type SpawnServer } from './process-transport';
import { until } from './until';

const GOODBYE_MS = 1000;

function transportTo(endpoint: Endpoint, spawn: SpawnServer): Transport {
  if (endpoint.type === 'stdio') return new ProcessTransport(endpoint, spawn);
  if (!/^https?:\/\//i.test(endpoint.url) || !URL.canParse(endpoint.url)) {
    throw new Error('Its url is not an http or https address.');
  }
  const Remote = endpoint.type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Remote(new URL(endpoint.url), { requestInit: { headers: endpoint.headers } });
}

/** One conversation with a server, from its handshake to its end. */
export class Session {
  readonly client = new Client({ name: 'muster', version: VERSION });
  /** Settles with the handshake. */
  readonly ready: Promise<void>;
  isReady = false;
  isOver = false;

  private readonly transport: Transport;
  private closing?: Promise<void>;
  private checking?: Promise<void>;

  constructor(
    endpoint: Endpoint,
    spawn: SpawnServer,
    private readonly timing: { connectMs: number; pingMs: number },
  ) {
    this.transport = transportTo(endpoint, spawn);
    this.client.onclose = () => void this.close();
    this.client.onerror = (error) => {
      // An event stream reconnects by itself, but to a session that has had no handshake.
      if (error instanceof SseError) void this.close();
      else if (this.isReady) void this.checkAlive();
    };
    // The SDK's own timeout does not cover an event stream that never opens.
    this.ready = until(this.client.connect(this.transport), { ms: timing.connectMs }).then(
      () => void (this.isReady = true),
      (error: unknown) => {
        void this.close();
        throw error;
      },
    );
  }

  /** How its process ended, if it had one. */
  get ending(): string | undefined {
    return this.transport instanceof ProcessTransport ? this.transport.ending : undefined;
  }

  /** Ends the session, and with it the calls that wait, unless the server answers a ping. */
  checkAlive(): Promise<void> {
    if (this.isOver) return Promise.resolve();
    this.checking ??= this.client
      .ping({ timeout: this.timing.pingMs })
      .then(
        () => undefined,
        // "Method not found" is an answer too.
        (error: { code?: unknown }) => void (error.code === ErrorCode.MethodNotFound || this.close()),
      )
      .finally(() => (this.checking = undefined));
    return this.checking;
  }

  close(): Promise<void> {
    this.isOver = true;
    // Deferred, because closing a transport calls back into this method.
    return (this.closing ??= Promise.resolve().then(() => this.hangUp()));
  }

  private async hangUp(): Promise<void> {
    if (this.transport instanceof StreamableHTTPClientTransport) {
      await until(this.transport.terminateSession(), { ms: GOODBYE_MS }).catch(() => undefined);
    }
    await this.transport.close().catch(() => undefined);
  }
}
