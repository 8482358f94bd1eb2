import type { Msg, NatsConnection } from 'nats';
import { randomUUID } from 'node:crypto';

const PULSE_MS = 1000;
/** Counted in ticks, so that time for which the asker was frozen or busy is not held against the other side. */
const MOST_SILENT_TICKS = 5;
/** The slowest uplink that a runner is taken to have. No sign of life comes until a question has arrived whole. */
const UPLINK_BYTES_PER_TICK = 32 * 1024;
const NO_RESPONDERS = 503;

/** Its message ends a sentence that begins with whoever was asked. */
export class NoAnswer extends Error {}

interface OpenQuestion {
  silentTicks: number;
  /** Those that may not have been sent yet. */
  bytes: number;
  settle(answer: Uint8Array | NoAnswer): void;
}

/** Tells whoever sent `message` that its answer is still being worked on. Gives the way to stop. */
export function keepAsker(message: Msg, isWanted: () => boolean): () => void {
  const pulses = setInterval(() => isWanted() && message.respond(), PULSE_MS);
  return () => clearInterval(pulses);
}

/**
 * Requests whose answer may be preceded by empty messages. NATS's own would wait out its whole timeout for a service
 * that has died or is frozen, and cannot tell that from one that is slow.
 */
export class Questions {
  private readonly open = new Map<string, OpenQuestion>();
  private readonly inbox: string;
  private count = 0;

  constructor(
    private readonly nats: NatsConnection,
    /** Only a runner has one of its own. */
    private readonly inboxPrefix?: string,
  ) {
    this.inbox = `${inboxPrefix ?? '_INBOX'}.${randomUUID()}`;
    nats.subscribe(`${this.inbox}.*`, { callback: (error, message) => void (error || this.hear(message)) });
    void nats.closed().then(() => this.giveUp());
  }

  /** Rejects with `NoAnswer` after `timeoutMs`, or after five seconds with no sign of life, besides the time to send it. */
  ask(subject: string, payload: Uint8Array, timeoutMs: number): Promise<Uint8Array> {
    const reply = `${this.inbox}.${++this.count}`;
    const sendingTicks = this.ticksToSend(payload);
    return new Promise((resolve, reject) => {
      this.nats.publish(subject, payload, { reply });
      const question: OpenQuestion = {
        silentTicks: -sendingTicks,
        bytes: payload.length,
        settle: (answer) => {
          clearTimeout(timeout);
          clearInterval(ticks);
          this.open.delete(reply);
          if (answer instanceof NoAnswer) reject(answer);
          else resolve(answer);
        },
      };
      const timeout = setTimeout(
        () => question.settle(new NoAnswer('did not answer in time')),
        timeoutMs + sendingTicks * PULSE_MS,
      );
      const ticks = setInterval(() => {
        if (++question.silentTicks >= MOST_SILENT_TICKS) question.settle(new NoAnswer('does not answer'));
      }, PULSE_MS);
      this.open.set(reply, question);
    });
  }

  /** For when the connection is lost, and with it the answers. */
  giveUp(): void {
    for (const question of this.open.values())
      question.settle(new NoAnswer('was cut off, as NATS is not reachable'));
  }

  /** It waits on the connection behind those that were asked before it. */
  private ticksToSend(payload: Uint8Array): number {
    if (!this.inboxPrefix) return 0;
    const ahead = [...this.open.values()].reduce((sum, { bytes }) => sum + bytes, 0);
    return Math.floor((ahead + payload.length) / UPLINK_BYTES_PER_TICK);
  }

  private hear({ subject, data, headers }: Msg): void {
    const question = this.open.get(subject);
    if (!question) return;
    if (data.length > 0) question.settle(data);
    else if (headers?.code === NO_RESPONDERS) question.settle(new NoAnswer('is not running'));
    else Object.assign(question, { silentTicks: 0, bytes: 0 });
  }
}
