import type { MigrationInterface, QueryRunner } from 'typeorm';

export class FinishedRuns implements MigrationInterface {
  readonly name = 'FinishedRuns1798156800152';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(
      'CREATE INDEX runs_finished ON runs (project_id, finished_at) WHERE finished_at IS NOT NULL',
    );
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP INDEX runs_finished');
  }
}
