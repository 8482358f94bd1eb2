import { EVENTS, type EventType, type MusterEvent } from '@muster/contracts';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { DiscoveryService, MetadataScanner } from '@nestjs/core';
import type { Transaction } from '../database/database';
import { ServiceIdentity } from '../service-identity';

type EventHandler<T extends EventType = EventType> = (
  tx: Transaction,
  events: MusterEvent<T>[],
) => Promise<void>;

const typesByMethod = new WeakMap<object, readonly EventType[]>();

/**
 * Marks a controller's method as the handler of events. It gets each event once, in batches and in any order,
 * inside the transaction that marks them as committed.
 */
export function OnEvents<T extends EventType>(
  ...types: T[]
): <Method extends EventHandler<T>>(
  target: object,
  key: string,
  descriptor: TypedPropertyDescriptor<Method>,
) => void {
  return (_target, _key, { value }) => {
    if (value) typesByMethod.set(value, types);
  };
}

/** The service's `@OnEvents` methods. It refuses to start unless they match the contracts. */
@Injectable()
export class EventHandlers implements OnModuleInit {
  private readonly handlers = new Map<string, EventHandler>();

  constructor(
    private readonly discovery: DiscoveryService,
    private readonly scanner: MetadataScanner,
    private readonly service: ServiceIdentity,
  ) {}

  onModuleInit(): void {
    for (const wrapper of this.discovery.getControllers()) {
      const controller = wrapper.instance as Record<string, EventHandler>;
      for (const name of this.scanner.getAllMethodNames(Object.getPrototypeOf(controller) as object)) {
        const method = controller[name] as EventHandler;
        this.register(typesByMethod.get(method) ?? [], method.bind(controller));
      }
    }
    for (const [type, { consumers }] of Object.entries(EVENTS)) {
      if (consumers.includes(this.service.name) === this.handlers.has(type)) continue;
      throw new Error(
        `The ${this.service.name} must have @OnEvents('${type}') exactly if EVENTS lists it as a consumer.`,
      );
    }
  }

  get isEmpty(): boolean {
    return this.handlers.size === 0;
  }

  async apply(tx: Transaction, events: MusterEvent[]): Promise<void> {
    for (const handler of new Set(events.map(({ type }) => this.handlers.get(type)))) {
      await handler?.(
        tx,
        events.filter(({ type }) => this.handlers.get(type) === handler),
      );
    }
  }

  private register(types: readonly EventType[], handler: EventHandler): void {
    for (const type of types) {
      if (this.handlers.has(type))
        throw new Error(`The event ${type} has two handlers. Remove one @OnEvents.`);
      this.handlers.set(type, handler);
    }
  }
}
