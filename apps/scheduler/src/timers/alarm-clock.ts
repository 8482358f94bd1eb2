import { type EventData, messageOf } from '@muster/contracts';
import { Health, Log, SETTINGS } from '@muster/platform';
import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import type { SchedulerSettings } from '../settings';

const QUEUE_NAME = 'timers';
const RECONNECT_MS = 250;

/** Keeps time with BullMQ's delayed jobs. It may forget an alarm; PostgreSQL does not. */
@Injectable()
export class AlarmClock implements OnModuleDestroy {
  private readonly redis: Redis;
  private readonly queue: Queue;
  private worker?: Worker;
  private lastProblem = '';

  constructor(
    @Inject(SETTINGS) settings: SchedulerSettings,
    private readonly health: Health,
    private readonly log: Log,
  ) {
    this.redis = new Redis(settings.MUSTER_REDIS_URL, {
      maxRetriesPerRequest: null,
      retryStrategy: () => RECONNECT_MS,
    });
    this.redis.on('error', (error) => this.report(error));
    this.redis.on('ready', () => (this.lastProblem = ''));
    this.queue = new Queue(QUEUE_NAME, { connection: this.redis, prefix: 'muster' });
    this.queue.on('error', (error) => this.report(error));
  }

  start(ring: (timerId: string) => Promise<void>): void {
    const worker = new Worker(QUEUE_NAME, ({ name }) => ring(name), {
      connection: this.redis,
      prefix: 'muster',
      concurrency: 4,
      removeOnComplete: { count: 0 },
      removeOnFail: { count: 0 },
    });
    this.worker = worker.on('error', (error) => this.report(error));
    this.health.addCheck('redis', async () => {
      if (this.redis.status !== 'ready') throw new Error('not connected');
      await this.redis.ping();
      if (!worker.isRunning()) throw new Error('the worker has stopped');
    });
  }

  set(timers: EventData<'timer.wanted'>[]): void {
    // Commands would pile up in memory through an outage.
    if (this.redis.status !== 'ready') return;
    const jobs = timers.map(({ timerId, dueAt }) => ({
      name: timerId,
      data: {},
      opts: { jobId: timerId, delay: Math.max(0, Date.parse(dueAt) - Date.now()) },
    }));
    this.queue.addBulk(jobs).catch((error: unknown) => this.report(error));
  }

  async onModuleDestroy(): Promise<void> {
    const isReachable = this.redis.status === 'ready';
    // A graceful close talks to Redis, and would wait for it without end.
    const closing = Promise.allSettled([this.worker?.close(!isReachable), this.queue.close()]);
    if (isReachable) await closing;
    this.redis.disconnect();
  }

  private report(error: unknown): void {
    const reason = messageOf(error);
    if (reason !== this.lastProblem) this.log.warn({ reason }, 'Redis is not available');
    this.lastProblem = reason;
  }
}
