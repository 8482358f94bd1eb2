import type { MigrationInterface, QueryRunner } from 'typeorm';

export class FailedTasks implements MigrationInterface {
  readonly name = 'FailedTasks1798156800151';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query("CREATE INDEX tasks_failed ON tasks (seq) WHERE status = 'failed'");
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP INDEX tasks_failed');
  }
}
