import type { Input, Output } from '@muster/contracts';
import { Database } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { IS_IN_FLIGHT } from '../budgets/spend.repository';

const SECONDS = { hour: 3600, day: 86_400 };

const periodOf = (time: string): string =>
  `floor(extract(epoch FROM ${time} - $1::timestamptz) / $2::int)::int`;
const isWithin = (time: string): string =>
  `${time} >= $1 AND ${time} < $1::timestamptz + make_interval(secs => $2::int * $3::int)`;

@Injectable()
export class TrendsRepository {
  constructor(private readonly database: Database) {}

  list({ projectId, since, period, periods }: Input<'listTrends'>): Promise<Output<'listTrends'>['items']> {
    return this.database.query(
      `SELECT projects.id AS project_id, period, coalesce(sum(usd), 0) AS known_cost_usd, bool_or(usd IS NULL) AS has_unknown_cost,
              sum(tokens)::bigint AS tokens, count(*) FILTER (WHERE ending = 'completed') AS completed_runs,
              count(*) FILTER (WHERE ending IN ('failed', 'paused')) AS failed_runs
       FROM projects, LATERAL (
         SELECT ${periodOf('at')} AS period, usd, input_tokens + output_tokens AS tokens, NULL AS ending
         FROM spend WHERE project_id = projects.id AND ${isWithin('at')} AND NOT (${IS_IN_FLIGHT})
         UNION ALL
         SELECT ${periodOf('finished_at')}, 0, 0, status
         FROM runs WHERE project_id = projects.id AND ${isWithin('finished_at')} AND kind IN ('command', 'prompt')
       ) AS happened
       WHERE projects.id = coalesce($4, projects.id) GROUP BY 1, 2 ORDER BY 2, 1`,
      [since, SECONDS[period], periods, projectId],
    );
  }
}
