import { Injectable } from '@nestjs/common';
import { Database } from '../database/database';
import { Outbox } from '../events/outbox';
import { Metrics, type Sample } from './metrics';

/** What every service reports of its events and its process. */
@Injectable()
export class PlatformMetrics {
  constructor(metrics: Metrics, outbox: Outbox, database: Database) {
    const produced = metrics.counter('events_total', 'Events committed.', ['type']);
    outbox.onCommitted(({ type }) => produced.inc({ type }));
    const query = (statement: string) => (): Promise<Sample[]> => database.query(statement, []);
    metrics.gauge(
      'outbox_oldest_seconds',
      'The age of the oldest event that a consumer has not confirmed.',
      [],
      query(
        'SELECT coalesce(extract(epoch FROM now() - (SELECT created_at FROM outbox ORDER BY seq LIMIT 1)), 0)::float8 AS value',
      ),
    );
    metrics.gauge(
      'parked_events',
      'Events that failed five times.',
      [],
      query('SELECT count(parked_at) AS value FROM failing_events'),
    );
    metrics.gauge(
      'database_bytes',
      'The size of its database.',
      [],
      query('SELECT pg_database_size(current_database()) AS value'),
    );
    metrics.gauge('process_memory_bytes', 'Resident memory of its process.', [], () => [
      { value: process.memoryUsage.rss() },
    ]);
  }
}
