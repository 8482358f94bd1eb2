import { messageOf, SUBJECTS } from '@muster/contracts';
import { connect, type ConnectionOptions, Events, type NatsConnection } from 'nats';
import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Questions } from './questions';

const RETRY_MS = 250;

export interface BusOptions {
  /** `nats://user:password@host:port`; several, separated by commas, for a cluster. */
  url: string;
  /** Shown in the server's monitoring. */
  name: string;
  /** Gives up waiting for the first connection. */
  signal?: AbortSignal;
  /** Told why the first connection fails, whenever the reason changes. */
  onWaiting?: (reason: string) => void;
}

export const STAY_CONNECTED = {
  maxReconnectAttempts: -1,
  reconnectTimeWait: RETRY_MS,
  ignoreAuthErrorAbort: true,
  // Notices a silent partition in about 15 s; the default takes six minutes.
  pingInterval: 5000,
  timeout: 5000,
  noAsyncTraces: true,
};

function connectionOptions({ url, name }: BusOptions): ConnectionOptions {
  const servers = url.split(',').map((address) => new URL(address.trim()));
  const login = servers.find(({ username }) => username !== '');
  return {
    name,
    servers: servers.map(({ host }) => host),
    ...(login && { user: decodeURIComponent(login.username), pass: decodeURIComponent(login.password) }),
    ...(servers.some(({ protocol }) => protocol === 'tls:') && { tls: {} }),
    ...STAY_CONNECTED,
  };
}

/** A NATS connection that reconnects without end and knows whether it is up. */
export class Bus extends EventEmitter<{ disconnect: []; reconnect: [] }> {
  readonly questions: Questions;
  private up = true;

  /** `runnerId`: the runner whose connection it is. */
  constructor(
    readonly nats: NatsConnection,
    readonly runnerId?: string,
  ) {
    super();
    this.setMaxListeners(0);
    this.questions = new Questions(nats, runnerId && SUBJECTS.runnerInbox(runnerId));
    void this.followStatus();
  }

  /** Waits for the server, however long it takes. */
  static async connect(options: BusOptions): Promise<Bus> {
    const settings = connectionOptions(options);
    let lastReason = '';
    for (;;) {
      try {
        return new Bus(await connect(settings));
      } catch (error) {
        if (messageOf(error) !== lastReason) options.onWaiting?.((lastReason = messageOf(error)));
        await sleep(RETRY_MS, undefined, { signal: options.signal });
      }
    }
  }

  get isConnected(): boolean {
    return this.up && !this.nats.isClosed();
  }

  /** The largest payload that fits in one message, with room left for headers. */
  get maxPayloadBytes(): number {
    return (this.nats.info?.max_payload ?? 1024 * 1024) - 1024;
  }

  /** Sends a message that may be lost. */
  notify(subject: string, message: unknown = {}): void {
    if (this.isConnected) this.nats.publish(subject, JSON.stringify(message));
  }

  /** Calls `listener` with each message on a subject, across reconnections. Gives the way to stop. */
  listen(subject: string, listener: (message: unknown) => void): () => void {
    const subscription = this.nats.subscribe(subject, {
      callback: (error, message) => {
        if (error) return;
        let parsed: unknown;
        try {
          parsed = message.json();
        } catch {
          return; // Not one of ours, and a throw here would stop the connection's reader.
        }
        listener(parsed);
      },
    });
    return () => subscription.unsubscribe();
  }

  async close(): Promise<void> {
    if (this.isConnected) {
      await Promise.race([this.nats.flush(), sleep(1000, undefined, { ref: false })]).catch(() => undefined);
    }
    await this.nats.close();
  }

  private async followStatus(): Promise<void> {
    for await (const { type } of this.nats.status()) {
      if (type !== Events.Disconnect && type !== Events.Reconnect) continue;
      this.up = type === Events.Reconnect;
      if (!this.up) this.questions.giveUp();
      this.emit(this.up ? 'reconnect' : 'disconnect');
    }
  }
}
