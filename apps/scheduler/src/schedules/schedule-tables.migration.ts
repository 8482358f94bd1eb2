import type { MigrationInterface, QueryRunner } from 'typeorm';

export class ScheduleTables implements MigrationInterface {
  readonly name = 'ScheduleTables1798156800071';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE schedules (
        uuid uuid PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY,
        project_id text NOT NULL,
        id text NOT NULL,
        settings json NOT NULL,
        description text NOT NULL,
        action json NOT NULL,
        next_run_at timestamptz,
        paused_reason text,
        tally json NOT NULL,
        created_at timestamptz NOT NULL,
        UNIQUE (project_id, id)
      );
      CREATE INDEX schedules_by_next_run ON schedules (next_run_at) WHERE next_run_at IS NOT NULL;

      CREATE TABLE firings (
        schedule_uuid uuid NOT NULL REFERENCES schedules ON DELETE CASCADE,
        number bigint NOT NULL,
        scheduled_at timestamptz NOT NULL,
        through timestamptz NOT NULL,
        count bigint NOT NULL,
        is_manual boolean NOT NULL,
        status text NOT NULL,
        reason text,
        run_id uuid,
        plan_id uuid,
        error text,
        started_at timestamptz,
        finished_at timestamptz,
        PRIMARY KEY (schedule_uuid, number)
      );
      CREATE INDEX open_firings ON firings (schedule_uuid, number) WHERE status IN ('queued', 'running');
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE firings, schedules');
  }
}
