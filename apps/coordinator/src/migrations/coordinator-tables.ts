import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CoordinatorTables implements MigrationInterface {
  readonly name = 'CoordinatorTables1798156800001';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE projects (
        id text PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
        name text NOT NULL,
        description text NOT NULL,
        max_concurrent_workers integer,
        git_config jsonb,
        created_at timestamptz NOT NULL DEFAULT now(),
        updated_at timestamptz NOT NULL DEFAULT now()
      );

      CREATE TABLE agents (
        uuid uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        seq bigint GENERATED ALWAYS AS IDENTITY,
        project_id text NOT NULL REFERENCES projects,
        id text NOT NULL,
        definition jsonb NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        updated_at timestamptz NOT NULL DEFAULT now(),
        UNIQUE (project_id, id)
      );

      CREATE TABLE mcp_servers (
        seq bigint GENERATED ALWAYS AS IDENTITY,
        project_id text NOT NULL REFERENCES projects,
        name text NOT NULL,
        definition jsonb NOT NULL,
        updated_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (project_id, name)
      );

      CREATE TABLE runners (
        id uuid PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY,
        instance_id uuid NOT NULL,
        former_instance_id uuid,
        offer jsonb NOT NULL,
        is_online boolean NOT NULL,
        registered_at timestamptz NOT NULL DEFAULT now(),
        last_heartbeat_at timestamptz NOT NULL DEFAULT now()
      );

      CREATE TABLE runs (
        id uuid PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
        project_id text NOT NULL,
        kind text NOT NULL,
        title text NOT NULL,
        request jsonb NOT NULL,
        agent jsonb,
        agent_id text,
        labels jsonb,
        plan_id uuid,
        task_id uuid,
        session_id uuid NOT NULL,
        run_number integer NOT NULL,
        resumed_from uuid,
        parent_run_id uuid,

        requirements jsonb NOT NULL,
        queue_key text NOT NULL,
        priority integer NOT NULL,
        continues boolean NOT NULL,
        is_held boolean NOT NULL,
        takes_slot boolean NOT NULL,
        keeps_slot boolean NOT NULL,
        preferred_runner_id uuid,

        status text NOT NULL DEFAULT 'pending',
        version integer NOT NULL DEFAULT 0,
        runner_id uuid,
        fence integer NOT NULL DEFAULT 0,
        lease_expires_at timestamptz,
        losses integer NOT NULL DEFAULT 0,
        cancel_requested boolean NOT NULL DEFAULT false,
        cancel_deferred boolean NOT NULL DEFAULT false,
        waiting_for text,
        landing jsonb,
        slot_kept_until timestamptz,
        place text NOT NULL DEFAULT 'held',
        asked_at timestamptz,
        token_hash bytea,
        seconds_left double precision,
        step_count integer NOT NULL DEFAULT 0,

        result jsonb,
        failure jsonb,
        created_at timestamptz NOT NULL DEFAULT now(),
        started_at timestamptz,
        finished_at timestamptz
      );
      CREATE INDEX runs_queued ON runs (queue_key, continues DESC, priority DESC, seq)
        WHERE status = 'pending' AND NOT is_held;
      CREATE INDEX runs_leased ON runs (runner_id) WHERE status IN ('claimed', 'running', 'waiting');
      CREATE INDEX runs_keeping_slot ON runs (runner_id) WHERE slot_kept_until IS NOT NULL;
      CREATE INDEX runs_by_project ON runs (project_id, seq);
      CREATE INDEX runs_by_plan ON runs (plan_id, seq) WHERE plan_id IS NOT NULL;
      CREATE INDEX runs_by_task ON runs (task_id) WHERE task_id IS NOT NULL;
      CREATE INDEX runs_by_parent ON runs (parent_run_id, seq) WHERE parent_run_id IS NOT NULL;
      CREATE INDEX runs_of_pending_sub_agents ON runs (seq) WHERE status = 'pending' AND parent_run_id IS NOT NULL;
      CREATE UNIQUE INDEX runs_by_session ON runs (session_id, run_number);
      CREATE INDEX runs_by_token ON runs (token_hash) WHERE token_hash IS NOT NULL;

      -- One row for each call of spawn_agents, so that the same call again starts nothing.
      CREATE TABLE spawns (
        parent_run_id uuid NOT NULL,
        call_key text NOT NULL,
        entries jsonb NOT NULL,
        PRIMARY KEY (parent_run_id, call_key)
      );

      -- Events come in any order: a run can be withdrawn, or its plan paused, before it is wanted.
      CREATE TABLE withdrawn_runs (id uuid PRIMARY KEY);
      CREATE TABLE plan_holds (plan_id uuid PRIMARY KEY, is_held boolean NOT NULL, version integer NOT NULL);

      CREATE TABLE passed_checks (
        plan_id uuid NOT NULL,
        tree text NOT NULL,
        check_id text NOT NULL,
        PRIMARY KEY (plan_id, tree, check_id)
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(
      'DROP TABLE passed_checks, plan_holds, withdrawn_runs, spawns, runs, runners, mcp_servers, agents, projects',
    );
  }
}
