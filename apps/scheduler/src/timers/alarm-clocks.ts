import { messageOf } from '@muster/contracts';
import { Health, Log, SETTINGS } from '@muster/platform';
import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import type { SchedulerSettings } from '../settings';

const RECONNECT_MS = 250;

export interface AlarmClock {
  /** Setting the same name for the same time again makes no second alarm. One replica hears it ring. */
  set(alarms: { name: string; dueAt: string }[]): void;
}

/** Keeps time with BullMQ's delayed jobs. It may forget an alarm; PostgreSQL does not. */
@Injectable()
export class AlarmClocks implements OnModuleDestroy {
  private readonly redis: Redis;
  private readonly opened: { queue: Queue; worker: Worker }[] = [];
  private lastProblem = '';

  constructor(
    @Inject(SETTINGS) settings: SchedulerSettings,
    health: Health,
    private readonly log: Log,
  ) {
    this.redis = new Redis(settings.MUSTER_REDIS_URL, {
      maxRetriesPerRequest: null,
      retryStrategy: () => RECONNECT_MS,
    });
    this.redis.on('error', (error) => this.report(error));
    this.redis.on('ready', () => (this.lastProblem = ''));
    health.addCheck('redis', async () => {
      if (this.redis.status !== 'ready') throw new Error('not connected');
      await this.redis.ping();
      if (this.opened.some(({ worker }) => !worker.isRunning())) throw new Error('a worker has stopped');
    });
  }

  open(queueName: string, ring: (name: string) => Promise<unknown>): AlarmClock {
    const shared = { connection: this.redis, prefix: 'muster' };
    const queue = new Queue(queueName, shared).on('error', (error) => this.report(error));
    const worker = new Worker(queueName, async ({ name }) => void (await ring(name)), {
      ...shared,
      concurrency: 4,
      removeOnComplete: { count: 0 },
      removeOnFail: { count: 0 },
    }).on('error', (error) => this.report(error));
    this.opened.push({ queue, worker });

    return {
      set: (alarms) => {
        // Commands would pile up in memory through an outage.
        if (this.redis.status !== 'ready') return;
        const jobs = alarms.map(({ name, dueAt }) => ({
          name,
          data: {},
          opts: { jobId: `${name}-${Date.parse(dueAt)}`, delay: Math.max(0, Date.parse(dueAt) - Date.now()) },
        }));
        queue.addBulk(jobs).catch((error: unknown) => this.report(error));
      },
    };
  }

  async onModuleDestroy(): Promise<void> {
    const isReachable = this.redis.status === 'ready';
    // A graceful close talks to Redis, and would wait for it without end.
    const closing = Promise.allSettled(
      this.opened.flatMap(({ queue, worker }) => [worker.close(!isReachable), queue.close()]),
    );
    if (isReachable) await closing;
    this.redis.disconnect();
  }

  private report(error: unknown): void {
    const reason = messageOf(error);
    if (reason !== this.lastProblem) this.log.warn({ reason }, 'Redis is not available');
    this.lastProblem = reason;
  }
}
