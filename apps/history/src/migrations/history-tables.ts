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
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE transcript_entries, feed');
  }
}
