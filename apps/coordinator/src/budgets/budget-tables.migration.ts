import type { MigrationInterface, QueryRunner } from 'typeorm';

export class BudgetTables implements MigrationInterface {
  readonly name = 'BudgetTables1798156800090';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE budgets (
        seq bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
        project_id text NOT NULL,
        scope text NOT NULL,
        id text NOT NULL,
        limits jsonb NOT NULL,
        period text,
        -- What its plan or run began with has been taken in.
        is_stated boolean NOT NULL DEFAULT false,
        is_reached boolean NOT NULL DEFAULT false,
        warned_at timestamptz,
        version integer NOT NULL DEFAULT 1,
        updated_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (project_id, scope, id)
      );
      CREATE INDEX budgets_reached ON budgets (seq) WHERE is_reached;

      CREATE TABLE budget_waits (
        run_id uuid PRIMARY KEY,
        budget_seq bigint NOT NULL,
        reason text NOT NULL,
        since timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX budget_waits_by_budget ON budget_waits (budget_seq);

      -- A row for each model call, and one for the working time of each lease.
      CREATE TABLE spend (
        run_id uuid NOT NULL,
        fence integer NOT NULL,
        key text NOT NULL,
        project_id text NOT NULL,
        plan_id uuid,
        agent_id text,
        -- For a sub-agent, its parent's. Otherwise its own.
        root_run_id uuid NOT NULL,
        root_agent_id text,
        model text NOT NULL,
        input_tokens bigint NOT NULL,
        output_tokens bigint NOT NULL,
        usd double precision,
        seconds double precision NOT NULL,
        is_settled boolean NOT NULL,
        at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (run_id, fence, key)
      );
      CREATE INDEX spend_by_project ON spend (project_id, at);
      CREATE INDEX spend_by_plan ON spend (plan_id) WHERE plan_id IS NOT NULL;
      CREATE INDEX spend_by_root_run ON spend (root_run_id);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE spend, budget_waits, budgets');
  }
}
