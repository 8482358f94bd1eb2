import type { MigrationInterface, QueryRunner } from 'typeorm';

export class SchedulerTables implements MigrationInterface {
  readonly name = 'SchedulerTables1798156800001';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE timers (
        id uuid PRIMARY KEY,
        plan_id uuid NOT NULL,
        task_id uuid NOT NULL,
        due_at timestamptz NOT NULL
      );
      CREATE INDEX timers_by_due_time ON timers (due_at);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE timers');
  }
}
