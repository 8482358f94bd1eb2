import type { Bus } from '@muster/bus';
import { RUNNER_HEADER, type VerifiedRunner } from '@muster/contracts';
import { headers, type Msg, type MsgHdrs, type Subscription } from 'nats';
import { type Command, encodeMessage, ProtocolError } from './nats-wire';
import { mayPublish, maySubscribe } from './runner-subjects';

/** Each slot may be offering a large transcript and a large message at once. */
const MOST_SUBSCRIPTIONS = 4096;

type CommandOf<Op extends Command['op']> = Extract<Command, { op: Op }>;

/** Carries one runner's messages on the gateway's own NATS connection, if they are on its own subjects. */
export class Relay {
  private readonly subscriptions = new Map<string, { subscription: Subscription; limit: number }>();
  /** The reply subjects of the requests that the runner was sent. It may answer each once. */
  private readonly owedAnswers = new Set<string>();
  private readonly identity: MsgHdrs = headers();

  constructor(
    private readonly bus: Bus,
    private readonly runner: VerifiedRunner,
    private readonly send: (data: string | Buffer) => void,
  ) {
    this.identity.set(RUNNER_HEADER, JSON.stringify(runner));
  }

  publish({ subject, reply, payload }: CommandOf<'PUB'>): void {
    if (reply === undefined && this.owedAnswers.delete(subject)) this.bus.nats.publish(subject, payload);
    else if (mayPublish(this.runner.runnerId, subject, reply))
      this.bus.nats.publish(subject, payload, { reply, headers: this.identity });
    else this.deny('Publish', subject);
  }

  subscribe({ subject, sid }: CommandOf<'SUB'>): void {
    if (!maySubscribe(this.runner.runnerId, subject)) return this.deny('Subscription', subject);
    if (this.subscriptions.has(sid)) return;
    if (this.subscriptions.size >= MOST_SUBSCRIPTIONS)
      throw new ProtocolError('Maximum Subscriptions Exceeded');
    const subscription = this.bus.nats.subscribe(subject, {
      callback: (error, message) => void (error || this.deliver(sid, message)),
    });
    this.subscriptions.set(sid, { subscription, limit: Infinity });
  }

  unsubscribe({ sid, afterMessages = 0 }: CommandOf<'UNSUB'>): void {
    const entry = this.subscriptions.get(sid);
    if (entry) entry.limit = afterMessages;
    this.dropIfSpent(sid);
  }

  close(): void {
    for (const { subscription } of this.subscriptions.values()) subscription.unsubscribe();
    this.subscriptions.clear();
  }

  private deliver(sid: string, message: Msg): void {
    if (message.reply) this.owedAnswers.add(message.reply);
    if (this.owedAnswers.size > MOST_SUBSCRIPTIONS)
      this.owedAnswers.delete(this.owedAnswers.values().next().value ?? '');
    this.send(encodeMessage(sid, message));
    this.dropIfSpent(sid);
  }

  private dropIfSpent(sid: string): void {
    const entry = this.subscriptions.get(sid);
    if (!entry || entry.subscription.getReceived() < entry.limit) return;
    entry.subscription.unsubscribe();
    this.subscriptions.delete(sid);
  }

  private deny(what: string, subject: string): void {
    this.send(`-ERR 'Permissions Violation for ${what} to "${subject.replace(/[^\w.*>$-]/g, '?')}"'\r\n`);
  }
}
