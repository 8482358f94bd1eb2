import type { MigrationInterface, QueryRunner } from 'typeorm';

export class QueueDepth implements MigrationInterface {
  readonly name = 'QueueDepth1798156800210';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(
      "CREATE INDEX runs_pending_outside_tasks ON runs (project_id) WHERE status = 'pending' AND task_id IS NULL",
    );
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP INDEX runs_pending_outside_tasks');
  }
}
