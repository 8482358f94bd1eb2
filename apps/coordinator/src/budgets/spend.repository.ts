import {
  type Amounts,
  type Budget,
  type Input,
  LIMITS,
  type RunnerInput,
  type UsageGroup,
} from '@muster/contracts';
import { conditions, type Sql } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { IS_LEASED, PAYER_PLAN, PAYER_RUN } from '../runs/run-row';

export type Spending = RunnerInput<'recordSpend'>;

/** Working time has a row for each day, so that a daily budget counts that day's alone. */
const TIME_KEY = "to_char(now() AT TIME ZONE 'UTC', 'YYYY-MM-DD')";
const COUNTED_BY: Record<Budget['scope'], string> = {
  run: 'root_run_id = $2::uuid',
  plan: 'plan_id = $2::uuid',
  agent: '$2 IN (agent_id, root_agent_id)',
  project: 'project_id = $2',
};
const GROUPED_BY: Record<Input<'listUsage'>['by'], string> = {
  plan: 'plan_id::text',
  agent: 'agent_id',
  model: 'model',
};

/** A reservation for a call that is under way. A budget counts it, and it is not yet a cost. */
export const IS_IN_FLIGHT = `NOT is_settled AND EXISTS (SELECT FROM runs WHERE id = run_id AND runs.fence = spend.fence AND ${IS_LEASED} AND runner_id IS NOT NULL)`;

@Injectable()
export class SpendRepository {
  /** Stores the working time, and with `as` the call too. */
  async save(sql: Sql, spending: Spending, as?: 'reserved' | 'settled'): Promise<void> {
    const { runId, fence, key, model, inputTokens, outputTokens, costUsd, seconds } = spending;
    await sql.query(
      `INSERT INTO spend (run_id, fence, key, project_id, plan_id, agent_id, root_run_id, root_agent_id, model,
                          input_tokens, output_tokens, usd, seconds, is_settled)
       SELECT runs.id, $2, entry.key, runs.project_id, ${PAYER_PLAN}, runs.agent_id, root.id, root.agent_id, $4,
              entry.input, entry.output, entry.usd, entry.seconds, entry.is_settled
       FROM runs JOIN runs AS root ON root.id = ${PAYER_RUN},
            LATERAL (SELECT coalesce(sum(seconds), 0) FROM spend WHERE run_id = $1 AND fence = $2 AND key <> ${TIME_KEY}) AS earlier (seconds),
            LATERAL (VALUES (${TIME_KEY}, 0, 0, 0, greatest(0, $8::float8 - earlier.seconds), true),
                            ($3, $5::float8, $6::float8, $7::float8, 0, $9::boolean))
              AS entry (key, input, output, usd, seconds, is_settled)
       WHERE runs.id = $1 AND entry.is_settled IS NOT NULL
       ON CONFLICT (run_id, fence, key) DO UPDATE SET input_tokens = excluded.input_tokens, output_tokens = excluded.output_tokens,
         usd = excluded.usd, seconds = excluded.seconds, is_settled = excluded.is_settled`,
      [runId, fence, key, model, inputTokens, outputTokens, costUsd, seconds, as && as === 'settled'],
    );
  }

  /** A run makes one call at a time, so any other that it has not settled was cut off, and stays spent. */
  async startAnew(sql: Sql, { runId, fence, key }: Spending): Promise<void> {
    await sql.query(
      `WITH repeated AS (DELETE FROM spend WHERE run_id = $1 AND fence = $2 AND key = $3 AND NOT is_settled)
       UPDATE spend SET is_settled = true WHERE run_id = $1 AND NOT is_settled AND (fence, key) <> ($2, $3)`,
      [runId, fence, key],
    );
  }

  async hasAny(sql: Sql, runId: string): Promise<boolean> {
    return (await sql.query('SELECT FROM spend WHERE run_id = $1 LIMIT 1', [runId])).length > 0;
  }

  async total(
    sql: Sql,
    budget: Pick<Budget, 'projectId' | 'scope' | 'id' | 'period'>,
  ): Promise<{ spent: Amounts; inFlight: Amounts }> {
    const sums = (filter: string): string =>
      `json_build_object('usd', coalesce(sum(usd) ${filter}, 0), 'tokens', coalesce(sum(input_tokens + output_tokens) ${filter}, 0),
                         'time', coalesce(sum(seconds) ${filter}, 0))`;
    const [row] = await sql.query<{ spent: Amounts; inFlight: Amounts }>(
      `SELECT ${sums('')} AS spent, ${sums(`FILTER (WHERE ${IS_IN_FLIGHT})`)} AS in_flight FROM spend
       WHERE project_id = $1 AND ${COUNTED_BY[budget.scope]} AND at >= coalesce(date_trunc($3, now(), 'UTC'), '-infinity')`,
      [budget.projectId, budget.id, budget.period],
    );
    return row as { spent: Amounts; inFlight: Amounts };
  }

  listUsage(sql: Sql, { projectId, planId, taskId, by, since }: Input<'listUsage'>): Promise<UsageGroup[]> {
    const { where, parameters } = conditions({
      'project_id =': projectId,
      'plan_id =': planId,
      'at >=': since,
    });
    const ofTask = taskId
      ? `AND run_id IN (SELECT id FROM runs WHERE task_id = $${parameters.push(taskId)})`
      : '';
    return sql.query(
      `SELECT project_id, ${GROUPED_BY[by]} AS key, sum(input_tokens)::bigint AS input_tokens, sum(output_tokens)::bigint AS output_tokens,
              CASE WHEN bool_and(usd IS NOT NULL) THEN sum(usd) END AS cost_usd, coalesce(sum(usd), 0) AS known_cost_usd,
              sum(seconds) AS seconds
       FROM spend WHERE ${where} ${ofTask} AND NOT (${IS_IN_FLIGHT})
       GROUP BY 1, 2 ORDER BY known_cost_usd DESC, sum(input_tokens) DESC LIMIT ${LIMITS.pageSize}`,
      parameters,
    );
  }
}
