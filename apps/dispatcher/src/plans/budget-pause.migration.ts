import type { MigrationInterface, QueryRunner } from 'typeorm';

export class BudgetPause implements MigrationInterface {
  readonly name = 'BudgetPause1798156800090';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE plans ADD budget_version integer NOT NULL DEFAULT 0, ADD is_paused_by_budget boolean NOT NULL DEFAULT false
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE plans DROP budget_version, DROP is_paused_by_budget');
  }
}
