import type { MigrationInterface, QueryRunner } from 'typeorm';

export class ApprovalTables implements MigrationInterface {
  readonly name = 'ApprovalTables1798156800012';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE approvals (
        id uuid PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
        project_id text NOT NULL,
        target_agent_id text,
        requesting_agent_id text,
        operation text NOT NULL,
        operation_details jsonb NOT NULL,
        summary text NOT NULL,
        urgency text NOT NULL,
        plan_id uuid,
        task_id uuid,
        task_key text,

        -- The call that waits for the answer. Another lease of the same task or session can take its place.
        fingerprint text,
        run_id uuid,
        fence integer,
        call_key text,
        used_at timestamptz,

        status text NOT NULL DEFAULT 'pending',
        is_open boolean GENERATED ALWAYS AS (status IN ('pending', 'escalated')) STORED,
        approver_agent_id text NOT NULL,
        decision_run_id uuid,
        asked_at timestamptz NOT NULL DEFAULT now(),
        escalations jsonb NOT NULL DEFAULT '[]',
        resolved_by text,
        reason text,
        created_at timestamptz NOT NULL DEFAULT now(),
        resolved_at timestamptz
      );
      CREATE INDEX approvals_by_project ON approvals (project_id, seq);
      CREATE INDEX approvals_open ON approvals (is_open, seq);
      CREATE INDEX approvals_open_by_agent ON approvals (project_id, requesting_agent_id) WHERE is_open;
      CREATE INDEX approvals_by_run ON approvals (run_id) WHERE run_id IS NOT NULL;
      CREATE INDEX approvals_by_fingerprint ON approvals (fingerprint) WHERE fingerprint IS NOT NULL;
      CREATE INDEX approvals_by_decision_run ON approvals (decision_run_id) WHERE is_open;

      -- Events come in any order: a task can withdraw its request before that has come.
      CREATE TABLE withdrawn_approvals (id uuid PRIMARY KEY);

      CREATE TABLE grants (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        seq bigint GENERATED ALWAYS AS IDENTITY,
        project_id text NOT NULL,
        agent_id text,
        from_agent_id text,
        -- Set if it holds for one run alone.
        run_id uuid,
        operations text[] NOT NULL,
        permanent boolean NOT NULL,
        scope text,
        exact boolean NOT NULL,
        granted_by text NOT NULL,
        granted_at timestamptz NOT NULL DEFAULT now(),
        -- The call that used it up, which may ask again.
        used_by text,
        FOREIGN KEY (project_id, agent_id) REFERENCES agents (project_id, id) ON DELETE CASCADE,
        FOREIGN KEY (project_id, from_agent_id) REFERENCES agents (project_id, id) ON DELETE CASCADE
      );
      CREATE INDEX grants_by_holder ON grants (project_id, agent_id);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`DROP TABLE grants, withdrawn_approvals, approvals`);
  }
}
