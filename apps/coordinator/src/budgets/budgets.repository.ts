import type { Budget, Input, Lease, RunRequest } from '@muster/contracts';
import { conditions, type Sql, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { PAYER_PLAN, PAYER_RUN } from '../runs/run-row';

export interface BudgetRow extends Omit<Budget, 'spent'> {
  seq: number;
}

const COLUMNS = 'seq, project_id, scope, id, limits, period, is_reached, version, updated_at';
const PERIOD_START = "date_trunc(period, now(), 'UTC')";

@Injectable()
export class BudgetsRepository {
  /** Stores what runs' requests state. A limit that a person has set already stays. */
  async addStated(tx: Transaction, orders: RunRequest[]): Promise<void> {
    const stated = orders.flatMap(({ id, projectId, labels, budget, planBudget, payerPlanId }) => [
      ...(budget ? [{ projectId, scope: 'run', id, limits: budget }] : []),
      ...(planBudget && (labels?.planId ?? payerPlanId)
        ? [{ projectId, scope: 'plan', id: labels?.planId ?? payerPlanId, limits: planBudget }]
        : []),
    ]);
    if (stated.length === 0) return;
    await tx.query(
      `INSERT INTO budgets (project_id, scope, id, limits, is_stated)
       SELECT DISTINCT *, true FROM jsonb_to_recordset($1) AS stated ("projectId" text, scope text, id text, limits jsonb)
       ON CONFLICT (project_id, scope, id) DO UPDATE SET limits = excluded.limits || budgets.limits, is_stated = true
       WHERE NOT budgets.is_stated`,
      [JSON.stringify(stated)],
    );
  }

  /** The budgets that a run spends from. */
  listOver(sql: Sql, { runId }: Lease): Promise<BudgetRow[]> {
    const family = `runs JOIN runs AS root ON root.id = ${PAYER_RUN}`;
    return sql.query(
      `SELECT ${COLUMNS} FROM budgets WHERE limits <> '{}' AND (project_id, scope, id) IN (
         SELECT root.project_id, over.* FROM ${family}, LATERAL (
           VALUES ('run', root.id::text), ('plan', ${PAYER_PLAN}::text), ('agent', runs.agent_id), ('agent', root.agent_id),
                  ('project', root.project_id)
         ) AS over (scope, id) WHERE runs.id = $1
       ) ORDER BY seq`,
      [runId],
    );
  }

  async change(tx: Transaction, input: Input<'setBudget'>): Promise<BudgetRow> {
    const { projectId, scope, id, period, ...limits } = input;
    const [row] = await tx.query<BudgetRow>(
      `INSERT INTO budgets (project_id, scope, id, limits, period) VALUES ($1, $2, $3, jsonb_strip_nulls($4), $5)
       ON CONFLICT (project_id, scope, id) DO UPDATE SET limits = jsonb_strip_nulls(budgets.limits || $4),
         period = CASE WHEN $6 THEN $5 ELSE budgets.period END, is_reached = false, warned_at = NULL,
         version = budgets.version + 1, updated_at = now()
       RETURNING ${COLUMNS}`,
      [projectId, scope, id, limits, period, period !== undefined],
    );
    return row as BudgetRow;
  }

  /** False if it has been warned of already, since it was set or its period began. */
  async markWarned(tx: Transaction, { seq }: BudgetRow): Promise<boolean> {
    const rows = await tx.query(
      `UPDATE budgets SET warned_at = now() WHERE seq = $1 AND (warned_at IS NULL OR warned_at < ${PERIOD_START}) RETURNING 1`,
      [seq],
    );
    return rows.length > 0;
  }

  async addWait(tx: Transaction, runId: string, { seq }: BudgetRow, reason: string): Promise<void> {
    await tx.query(
      'INSERT INTO budget_waits VALUES ($1, $2, $3) ON CONFLICT (run_id) DO UPDATE SET budget_seq = $2, reason = $3, since = now()',
      [runId, seq, reason],
    );
  }

  /** Ends the waits of these runs, those for this budget, and those from before its period began. Gives their runs. */
  async endWaits(
    tx: Transaction,
    { runIds = [], budgetSeq }: { runIds?: string[]; budgetSeq?: number },
  ): Promise<string[]> {
    const rows = await tx.query<{ runId: string }>(
      `DELETE FROM budget_waits WHERE run_id = ANY ($1) OR budget_seq = $2
         OR since < (SELECT ${PERIOD_START} FROM budgets WHERE seq = budget_seq) RETURNING run_id`,
      [runIds, budgetSeq],
    );
    return rows.map(({ runId }) => runId);
  }

  /** A budget is reached exactly while a run waits for it. Gives those for which that has changed. */
  refreshReached(tx: Transaction): Promise<BudgetRow[]> {
    return tx.query(
      `WITH waited_for AS (SELECT DISTINCT budget_seq FROM budget_waits)
       UPDATE budgets SET is_reached = NOT is_reached, version = version + 1 WHERE seq IN (
         (SELECT seq FROM budgets WHERE is_reached EXCEPT TABLE waited_for)
         UNION ALL (TABLE waited_for EXCEPT SELECT seq FROM budgets WHERE is_reached)
       ) RETURNING ${COLUMNS}`,
      [],
    );
  }

  /** Newest first, with one row more than the limit. */
  list(sql: Sql, { projectId, cursor, limit }: Input<'listBudgets'>): Promise<BudgetRow[]> {
    const { where, parameters } = conditions({ 'project_id =': projectId, 'seq <': cursor });
    return sql.query(
      `SELECT ${COLUMNS} FROM budgets WHERE ${where} AND limits <> '{}' ORDER BY seq DESC LIMIT $${parameters.length + 1}`,
      [...parameters, limit + 1],
    );
  }
}
