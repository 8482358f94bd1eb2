import type { Bus } from '@muster/bus';
import { EVENT_STREAM, SUBJECTS } from '@muster/contracts';
import { AckPolicy, type Consumer, DeliverPolicy, nanos, NatsError, StorageType } from 'nats';
import type { ServiceIdentity } from '../service-identity';

const NOT_FOUND = '404';

async function orCreate(find: Promise<unknown>, create: () => Promise<unknown>): Promise<void> {
  try {
    await find;
  } catch (error) {
    if (!(error instanceof NatsError) || error.code !== NOT_FOUND) throw error;
    await create();
  }
}

/** The service's durable consumer. Makes it, and the stream, if NATS is new or was wiped. */
export async function openConsumer(bus: Bus, { name, settings }: ServiceIdentity): Promise<Consumer> {
  const { streams, consumers } = await bus.nats.jetstreamManager({ checkAPI: false });
  // One failed write to a full disk hangs NATS 2.9 until it is restarted. A cluster needs files to agree on its copies.
  const storage = settings.MUSTER_STREAM_REPLICAS === 1 ? StorageType.Memory : StorageType.File;
  await orCreate(streams.info(EVENT_STREAM), () =>
    streams.add({
      name: EVENT_STREAM,
      subjects: [SUBJECTS.allEvents],
      storage,
      num_replicas: settings.MUSTER_STREAM_REPLICAS,
      // The stream may forget: the outboxes keep whatever is not committed yet.
      max_age: nanos(120_000),
      max_bytes: 64 * 1024 * 1024,
      // Short, because a repair under the same id is dropped until the window has passed.
      duplicate_window: nanos(10_000),
    }),
  );
  await orCreate(consumers.info(EVENT_STREAM, name), () =>
    consumers.add(EVENT_STREAM, {
      durable_name: name,
      filter_subject: SUBJECTS.eventsFor(name),
      deliver_policy: DeliverPolicy.All,
      ack_policy: AckPolicy.Explicit,
      // What a killed replica held waits this long.
      ack_wait: nanos(5000),
    }),
  );

  const consumer = await bus.nats.jetstream().consumers.get(EVENT_STREAM, name);
  const { delivered } = await consumer.info(true);
  const { state, config } = await streams.info(EVENT_STREAM);
  if (config.storage !== storage && config.num_replicas === settings.MUSTER_STREAM_REPLICAS) {
    await streams.delete(EVENT_STREAM);
    throw new Error('The stream was kept on disk, and starts anew in memory.');
  }
  if (delivered.stream_seq <= state.last_seq) return consumer;
  // The stream lost its tail in a crash, and this consumer would skip new events until it had caught up.
  await consumer.delete();
  throw new Error('The consumer was ahead of its stream, and starts anew.');
}
