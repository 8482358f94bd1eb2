import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  type CallToolResult,
  CallToolResultSchema,
  ErrorCode,
  McpError,
} from '@modelcontextprotocol/sdk/types.js';
import type { Timing } from './connection-pool';
import type { Endpoint } from './endpoint';
import { type ListedTool, listTools } from './listing';
import type { SpawnServer } from './process-transport';
import { Session } from './session';
import { NoAnswer, until } from './until';

function hasCode(error: unknown, code: ErrorCode): boolean {
  return error instanceof McpError && error.code === code;
}

function isBrokenLink(error: unknown): boolean {
  return !(error instanceof McpError) || hasCode(error, ErrorCode.ConnectionClosed);
}

/** The protocol says 404 for a session that a restarted server has forgotten. Many servers say 400. */
function isForgottenSession(error: unknown): boolean {
  return error instanceof StreamableHTTPError && (error.code === 404 || error.code === 400);
}

/** The way to one server. It connects when it is first needed, and again whenever the session has ended. */
export class Connection {
  private session?: Session;
  private readonly closing = new Set<Promise<void>>();
  private silence?: { error: NoAnswer; retryAt: number };
  private isClosed = false;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly spawn: SpawnServer,
    private readonly timing: Timing,
  ) {}

  async listTools(signal: AbortSignal): Promise<ListedTool[]> {
    // Otherwise every run would begin by waiting for a server that hangs.
    if (this.silence && performance.now() < this.silence.retryAt) throw this.silence.error;
    const { connectMs, retryMs } = this.timing;
    try {
      const listing = this.request(listTools, isBrokenLink);
      return await until(listing, { ms: connectMs, signal });
    } catch (error) {
      if (error instanceof NoAnswer) {
        this.silence = { error, retryAt: performance.now() + retryMs };
        void this.session?.checkAlive();
      }
      throw error;
    }
  }

  /** `timeoutMs` is the server's own setting. Without one, reports of progress prolong the wait. */
  async callTool(
    params: { name: string; arguments: Record<string, unknown> },
    timeoutMs: number | undefined,
    runSignal: AbortSignal,
  ): Promise<CallToolResult> {
    const timeout = timeoutMs ?? this.timing.callMs;
    // The SDK never removes its listener, and would cancel finished calls when the run ends.
    const stopped = new AbortController();
    const options = {
      timeout,
      signal: stopped.signal,
      resetTimeoutOnProgress: !timeoutMs,
      onprogress: () => undefined,
    };
    const call = (client: Client): Promise<CallToolResult> =>
      client.request({ method: 'tools/call', params }, CallToolResultSchema, options);
    try {
      // A call may have had its effect, so it is repeated only if the server turned it away at the door.
      const ms = timeoutMs ? undefined : this.timing.longestCallMs;
      return await until(this.request(call, isForgottenSession), { ms, signal: runSignal });
    } catch (error) {
      if (runSignal.aborted || error instanceof NoAnswer) stopped.abort();
      if (!hasCode(error, ErrorCode.RequestTimeout)) throw error;
      await this.session?.checkAlive();
      throw new NoAnswer(timeout);
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.retire();
    await Promise.all(this.closing);
  }

  /** Tries once more, in a new session, if one that was already open fails and `mayRepeat` agrees. */
  private async request<T>(
    send: (client: Client) => Promise<T>,
    mayRepeat: (error: unknown) => boolean,
  ): Promise<T> {
    if (this.isClosed) throw new Error('Its connection has been closed.');
    if (this.session?.isOver) this.retire();
    const session = (this.session ??= new Session(this.endpoint, this.spawn, this.timing));
    const wasOpen = session.isReady;
    try {
      await session.ready;
      return await send(session.client);
    } catch (error) {
      if (wasOpen && mayRepeat(error)) {
        if (this.session === session) this.retire();
        return this.request(send, () => false);
      }
      if (!session.isOver || !hasCode(error, ErrorCode.ConnectionClosed)) throw error;
      throw new Error(session.ending ?? 'The connection to it was lost.', { cause: error });
    }
  }

  private retire(): void {
    const closed = this.session?.close();
    this.session = undefined;
    if (!closed) return;
    this.closing.add(closed);
    void closed.then(() => this.closing.delete(closed));
  }
}
