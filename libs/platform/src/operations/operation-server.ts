import { type Bus, pack, type ReplyEnvelope, type RequestEnvelope, unpack } from '@muster/bus';
import { MusterError, operationsOf, parseInput, type ServiceName } from '@muster/contracts';
import { type MessageHandler, ServerNats } from '@nestjs/microservices';
import type { Msg, Subscription } from 'nats';
import { lastValueFrom } from 'rxjs';
import type { Log } from '../log';
import type { HandlerExtras, RequestContext } from './handles';

/**
 * Nest's NATS transport on the service's one connection, with validation, problem documents and payloads
 * larger than a message. Replicas share a queue group.
 */
export class OperationServer extends ServerNats {
  private readonly listeners: Subscription[] = [];
  private readonly underWay = new Set<Promise<void>>();

  constructor(
    private readonly service: ServiceName,
    private readonly bus: Bus,
    private readonly log: Log,
  ) {
    super({ queue: service });
  }

  override addHandler(subject: string, handler: MessageHandler, isEvent?: boolean, extras?: object): void {
    if (this.messageHandlers.has(subject))
      throw new Error(`${subject} has two handlers. Remove one @Handles.`);
    super.addHandler(subject, handler, isEvent, extras);
  }

  override async listen(ready: (error?: unknown) => void): Promise<void> {
    const unhandled = operationsOf(this.service).find(({ subject }) => !this.messageHandlers.has(subject));
    if (unhandled) {
      return ready(
        new Error(`${unhandled.name} has no handler. Add a method with @Handles to the ${this.service}.`),
      );
    }
    for (const subject of this.messageHandlers.keys()) {
      const callback = this.getMessageHandler(subject) as (error: unknown, message: Msg) => void;
      this.listeners.push(this.bus.nats.subscribe(subject, { queue: this.service, callback }));
    }
    ready();
  }

  override async handleMessage(subject: string, message: Msg): Promise<void> {
    const answering = this.answer(subject, message).then((reply) => {
      if (this.bus.isConnected) message.respond(pack(this.bus, reply));
    });
    this.underWay.add(answering);
    await answering.finally(() => this.underWay.delete(answering));
  }

  /** Takes no more requests and lets those under way finish. The connection is not ours to close. */
  override async close(): Promise<void> {
    for (const listener of this.listeners.splice(0)) listener.unsubscribe();
    await Promise.allSettled(this.underWay);
  }

  private async answer(subject: string, message: Msg): Promise<ReplyEnvelope> {
    const handler = this.messageHandlers.get(subject) as MessageHandler<unknown, RequestContext, unknown>;
    const { operationName, input: schema } = handler.extras as HandlerExtras;
    try {
      const { input, idempotencyKey, actor } = await this.read(message);
      const result = await handler(parseInput(schema, input), { operationName, idempotencyKey, actor });
      return { output: await lastValueFrom(this.transformToObservable(result)) };
    } catch (error) {
      if (error instanceof MusterError) return { problem: error.toProblem() };
      this.log.error({ operation: operationName, err: error }, 'An operation failed');
      const detail = `${operationName} failed. The log of the ${this.service} service has the cause.`;
      return { problem: new MusterError('internal', detail).toProblem() };
    }
  }

  private async read(message: Msg): Promise<RequestEnvelope> {
    try {
      return (await unpack(this.bus, message.data)) as RequestEnvelope;
    } catch (error) {
      if (error instanceof SyntaxError) throw new MusterError('invalid_input', 'The request is not JSON.');
      throw new MusterError('unavailable', 'A large request did not arrive whole. Try again.');
    }
  }
}
