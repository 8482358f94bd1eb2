import type { MigrationInterface, QueryRunner } from 'typeorm';

export class HttpRunnerTables implements MigrationInterface {
  readonly name = 'HttpRunnerTables1798156800050';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE http_runners (
        id uuid PRIMARY KEY REFERENCES runners ON DELETE CASCADE,
        owner text NOT NULL,
        registered_at timestamptz NOT NULL DEFAULT now(),
        beat_at timestamptz NOT NULL DEFAULT now(),
        is_leaving boolean NOT NULL DEFAULT false,
        poll_id uuid
      );

      -- What a runner believes that it holds. A row outlives its lease until the runner has been told to stop.
      CREATE TABLE http_claims (
        runner_id uuid NOT NULL REFERENCES http_runners ON DELETE CASCADE,
        run_id uuid NOT NULL,
        fence integer NOT NULL,
        poll_id uuid NOT NULL,
        is_started boolean NOT NULL DEFAULT false,
        stop_poll_id uuid,
        due_at timestamptz NOT NULL,
        PRIMARY KEY (runner_id, run_id)
      );
      CREATE INDEX http_claims_due ON http_claims (due_at);

      CREATE TABLE http_sessions (
        uuid uuid PRIMARY KEY,
        id text NOT NULL UNIQUE,
        seq bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
        project_id text NOT NULL,
        creator text,
        status text NOT NULL DEFAULT 'pending',
        parent_id text,
        execution_mode text NOT NULL,
        agent_name text,
        project_dir text,
        last_resumed_at text,
        executor_session_id text,
        executor_profile text,
        hostname text,
        home jsonb,
        created_at timestamptz NOT NULL DEFAULT now()
      );

      CREATE TABLE http_runs (
        id uuid PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
        seq bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
        session_uuid uuid NOT NULL REFERENCES http_sessions ON DELETE CASCADE,
        is_posted boolean NOT NULL,
        type text NOT NULL,
        agent_name text,
        project_dir text,
        parent_id text,
        execution_mode text NOT NULL,
        started_at timestamptz,
        timeout_at timestamptz,
        check_at timestamptz,
        checked_fence integer NOT NULL DEFAULT 0,
        entry_count integer NOT NULL DEFAULT 0,
        is_parent_told boolean NOT NULL DEFAULT false
      );
      CREATE INDEX http_runs_by_session ON http_runs (session_uuid);
      CREATE INDEX http_runs_to_check ON http_runs (check_at) WHERE check_at IS NOT NULL;

      CREATE TABLE http_events (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        session_uuid uuid NOT NULL REFERENCES http_sessions ON DELETE CASCADE,
        run_id uuid,
        at text COLLATE "C" NOT NULL,
        is_answer boolean NOT NULL,
        event json NOT NULL
      );
      CREATE INDEX http_events_in_order ON http_events (session_uuid, at, id);

      -- What children have to tell a parent that is still at work.
      CREATE TABLE http_callbacks (
        parent_uuid uuid NOT NULL REFERENCES http_sessions ON DELETE CASCADE,
        seq bigint GENERATED ALWAYS AS IDENTITY,
        child_id text NOT NULL,
        has_failed boolean NOT NULL,
        text text NOT NULL,
        PRIMARY KEY (parent_uuid, seq)
      );

      CREATE TABLE blueprints (
        agent_uuid uuid PRIMARY KEY REFERENCES agents ON DELETE CASCADE,
        extras jsonb NOT NULL,
        updated_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX agents_in_any_project_by_id ON agents (id);
      CREATE INDEX agents_in_any_project_by_name ON agents ((definition->>'name'));
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP INDEX agents_in_any_project_by_id, agents_in_any_project_by_name;
      DROP TABLE blueprints, http_callbacks, http_events, http_runs, http_sessions, http_claims, http_runners;
    `);
  }
}
