import type { MigrationInterface, QueryRunner } from 'typeorm';

export class HistoryTables implements MigrationInterface {
  readonly name = 'HistoryTables1798156800001';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE feed (
        seq bigint PRIMARY KEY,
        project_id text,
        plan_id uuid,
        run_id uuid,
        event json NOT NULL
      );
      CREATE INDEX feed_by_project ON feed (project_id, seq);
      CREATE INDEX feed_by_plan ON feed (plan_id, seq) WHERE plan_id IS NOT NULL;
      CREATE INDEX feed_by_run ON feed (run_id, seq) WHERE run_id IS NOT NULL;

      CREATE TABLE transcript_entries (
        run_id uuid NOT NULL,
        seq bigint GENERATED ALWAYS AS IDENTITY,
        project_id text NOT NULL,
        fence integer NOT NULL,
        index integer NOT NULL,
        type text NOT NULL,
        text text NOT NULL,
        tool jsonb,
        usage jsonb,
        at timestamptz NOT NULL,
        PRIMARY KEY (run_id, seq),
        UNIQUE (run_id, fence, index)
      );

      CREATE TABLE passages (
        run_id uuid NOT NULL,
        fence integer NOT NULL,
        number integer NOT NULL,
        -- It has no index, so that a search always starts from the words and never walks the table in order.
        seq bigint GENERATED ALWAYS AS IDENTITY,
        project_id text NOT NULL,
        type text NOT NULL,
        text text NOT NULL,
        words tsvector NOT NULL,
        repeated_words tsvector NOT NULL,
        at timestamptz NOT NULL,
        PRIMARY KEY (run_id, fence, number)
      );
      CREATE INDEX passages_by_words ON passages USING gin (words);

      CREATE TABLE search_progress (
        run_id uuid NOT NULL,
        fence integer NOT NULL,
        progress json NOT NULL,
        PRIMARY KEY (run_id, fence)
      );

      CREATE TABLE session_writers (
        session_id uuid PRIMARY KEY,
        run_number integer NOT NULL,
        fence integer NOT NULL
      );

      CREATE TABLE messages (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        session_id uuid NOT NULL,
        position integer NOT NULL,
        run_id uuid NOT NULL,
        project_id text NOT NULL,
        step integer NOT NULL,
        role text NOT NULL,
        details json NOT NULL,
        preview text NOT NULL,
        tool_call_count integer NOT NULL,
        bytes integer NOT NULL,
        content json NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        UNIQUE (session_id, position)
      );
      CREATE INDEX messages_by_run ON messages (run_id, position);

      CREATE TABLE tool_calls (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        seq bigint GENERATED ALWAYS AS IDENTITY,
        session_id uuid NOT NULL,
        run_id uuid NOT NULL,
        project_id text NOT NULL,
        message_id uuid NOT NULL,
        step integer NOT NULL,
        call_id text NOT NULL,
        tool_name text NOT NULL,
        status text NOT NULL DEFAULT 'running',
        input_preview text NOT NULL,
        output_preview text,
        input text NOT NULL,
        output text,
        duration_ms double precision,
        created_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX tool_calls_by_run ON tool_calls (run_id, seq);
      CREATE INDEX tool_calls_running ON tool_calls (session_id, step) WHERE status = 'running';
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(
      'DROP TABLE tool_calls, messages, session_writers, search_progress, passages, transcript_entries, feed',
    );
  }
}
