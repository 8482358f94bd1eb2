import { Database, Metrics, Outbox, type Sample } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { IS_LEASED, IS_QUEUED } from '../runs/run-row';

/** The gauges are of the whole stack, so every replica gives the same. The counters are of this replica. */
@Injectable()
export class WorkMetrics {
  constructor(metrics: Metrics, outbox: Outbox, database: Database) {
    const gauge = (name: string, help: string, labels: string[], statement: string): void =>
      metrics.gauge(name, help, labels, () => database.query<Sample>(statement, []));
    gauge(
      'runs',
      'Runs that have not ended. "pending" counts those that could start.',
      ['status'],
      `SELECT 'pending' AS status, count(*) AS value FROM runs WHERE ${IS_QUEUED}
       UNION ALL SELECT status, count(runs.id) FROM unnest('{claimed,running,waiting}'::text[]) AS known (status)
         LEFT JOIN (SELECT id, status FROM runs WHERE ${IS_LEASED}) AS runs USING (status) GROUP BY status`,
    );
    gauge(
      'runners_online',
      'Runners that are online.',
      [],
      'SELECT count(*) AS value FROM runners WHERE is_online',
    );
    gauge(
      'slots',
      'Slots of the runners that are online.',
      [],
      "SELECT coalesce(sum((offer->'slots')::int), 0) AS value FROM runners WHERE is_online",
    );
    gauge(
      'open_approvals',
      'Requests that wait for an answer.',
      [],
      'SELECT count(*) AS value FROM approvals WHERE is_open',
    );

    const finished = metrics.counter('runs_finished_total', 'Runs that have ended.', ['status', 'reason']);
    const tokens = metrics.counter('model_tokens_total', 'Tokens of the runs that have ended.', [
      'direction',
    ]);
    const cost = metrics.counter('model_cost_usd_total', 'Their cost, where it is known.', []);
    outbox.onCommitted(({ type, data }) => {
      if (type !== 'run.finished') return;
      const { outcome } = data;
      finished.inc({ status: outcome.status, reason: 'failure' in outcome ? outcome.failure.reason : '' });
      const { inputTokens = 0, outputTokens = 0, costUsd = 0 } = outcome.result?.usage ?? {};
      // A runner can report anything, and a counter throws at a negative step.
      tokens.inc({ direction: 'input' }, Math.max(0, inputTokens));
      tokens.inc({ direction: 'output' }, Math.max(0, outputTokens));
      cost.inc(Math.max(0, costUsd));
    });
  }
}
