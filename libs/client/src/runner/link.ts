import { Bus, request } from '@muster/bus';
import {
  hasErrorCode,
  type InputOf,
  messageOf,
  type Operation,
  type OutputOf,
  RUNNER_INBOX_PREFIX,
  SUBJECTS,
} from '@muster/contracts';
import { EventEmitter } from 'node:events';
import { createClient } from '../client';
import { type Connection, sleep } from '../http';
import type { RunnerLog } from './log';
import { passwordsIn, type Secrets } from './secrets';

const JOIN_PAUSE_MS = 150;
const REJOIN_PAUSE_MS = 1000;
const JOIN_TIMEOUT_MS = 5000;
const FIRST_RETRY_MS = 50;
const LONGEST_RETRY_MS = 1000;

interface LinkOptions {
  connection: Connection;
  runnerId: string;
  /** The runner's state folder. */
  stateDir?: string;
  secrets: Secrets;
  log: RunnerLog;
}

/** A runner's connection to NATS. It follows the server to a new address, which it learns from the gateway. */
export class Link extends EventEmitter<{ up: []; down: []; orders: [unknown]; refused: [Error] }> {
  private current?: { bus: Bus; url: string };
  private readonly closing = new AbortController();
  private isRetrying = true;
  private lastComplaint = '';

  constructor(private readonly options: LinkOptions) {
    super();
  }

  get isUp(): boolean {
    return this.current?.bus.isConnected ?? false;
  }

  /** Waits for the stack to answer. Throws if it refuses the runner, or when `signal` is aborted. */
  async open(signal?: AbortSignal): Promise<void> {
    while (!this.isUp) {
      try {
        await this.join(signal);
      } catch (error) {
        signal?.throwIfAborted();
        if (hasErrorCode(error, 'unauthorized', 'forbidden', 'not_found', 'internal')) throw error;
        this.complain(error);
        await sleep(JOIN_PAUSE_MS, signal);
      }
    }
    void this.keepJoined();
  }

  /** Asks once. */
  async request<Op extends Operation>(
    operation: Op,
    input: InputOf<Op>,
    timeoutMs?: number,
  ): Promise<OutputOf<Op>> {
    if (!this.current) throw new Error('The link is not open.');
    return request(this.current.bus, operation, input, { timeoutMs });
  }

  /** Asks until the service answers, through any outage, or until `signal` is aborted. */
  async ask<Op extends Operation>(op: Op, input: InputOf<Op>, signal?: AbortSignal): Promise<OutputOf<Op>> {
    for (let pause = FIRST_RETRY_MS; ; pause = Math.min(pause * 2, LONGEST_RETRY_MS)) {
      signal?.throwIfAborted();
      try {
        return await this.request(op, input);
      } catch (error) {
        if (!this.isRetrying || !hasErrorCode(error, 'unavailable', 'internal')) throw error;
        if (pause === FIRST_RETRY_MS) {
          this.options.log.warn({ operation: op.name, reason: error.message }, 'Asking again until answered');
        }
        await sleep(pause, signal);
      }
    }
  }

  /** From now on `ask` tries once, so that an outage cannot hold up a shutdown. */
  stopRetrying(): void {
    this.isRetrying = false;
  }

  async close(): Promise<void> {
    this.stopRetrying();
    this.closing.abort();
    await this.current?.bus.close();
  }

  private async keepJoined(): Promise<void> {
    const { signal } = this.closing;
    while (!signal.aborted) {
      if (!this.isUp) await this.join(signal).catch((error: unknown) => this.complain(error));
      await sleep(REJOIN_PAUSE_MS, signal);
    }
  }

  /** One bounded try, so that an address that has gone stale is soon asked for again. */
  private async join(signal?: AbortSignal): Promise<void> {
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(new Error('The gateway does not answer.')), JOIN_TIMEOUT_MS);
    await this.connect(signal ? AbortSignal.any([limit.signal, signal]) : limit.signal).finally(() =>
      clearTimeout(timer),
    );
  }

  private async connect(limit: AbortSignal): Promise<void> {
    const { connection, runnerId, secrets } = this.options;
    const { natsUrl: url } = await createClient(connection).joinRunners({}, { retryForMs: 0, signal: limit });
    const former = this.current;
    if (former?.url === url && !former.bus.nats.isClosed()) return; // It reconnects by itself.
    secrets.add(passwordsIn(url));

    let cause = '';
    const bus = await Bus.connect({
      url,
      name: `runner-${runnerId}`,
      inboxPrefix: RUNNER_INBOX_PREFIX,
      signal: limit,
      onWaiting: (reason) => (cause = reason),
    }).catch((error: unknown) => {
      const address = url.replace(/\/\/[^/@]*@/g, '//');
      throw new Error(`NATS does not answer at ${address} (${cause || messageOf(error)}).`);
    });
    if (this.closing.signal.aborted) return bus.close();

    former?.bus.removeAllListeners();
    this.current = { bus, url };
    this.lastComplaint = '';
    bus.listen(SUBJECTS.orders(runnerId), (orders) => this.emit('orders', orders));
    bus.on('disconnect', () => this.emit('down')).on('reconnect', () => this.emit('up'));
    this.emit('up');
    await former?.bus.close();
  }

  private complain(error: unknown): void {
    const reason = messageOf(error);
    if (reason === this.lastComplaint || this.closing.signal.aborted) return;
    this.lastComplaint = reason;
    this.options.log.warn({ reason }, 'Waiting for the stack');
  }
}
