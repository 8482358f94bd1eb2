import type { MigrationInterface, QueryRunner } from 'typeorm';

export class UnfinishedPlans implements MigrationInterface {
  readonly name = 'UnfinishedPlans1798156800211';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query('CREATE INDEX plans_unfinished ON plans (project_id) WHERE finished_at IS NULL');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP INDEX plans_unfinished');
  }
}
