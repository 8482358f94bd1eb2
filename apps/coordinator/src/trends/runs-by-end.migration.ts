import type { MigrationInterface, QueryRunner } from 'typeorm';

export class RunsByEnd implements MigrationInterface {
  readonly name = 'RunsByEnd1798156800152';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(
      'CREATE INDEX runs_finished ON runs (project_id, finished_at) WHERE finished_at IS NOT NULL',
    );
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP INDEX runs_finished');
  }
}
