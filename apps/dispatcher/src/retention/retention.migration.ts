import type { MigrationInterface, QueryRunner } from 'typeorm';

export class RetentionIndexes implements MigrationInterface {
  readonly name = 'RetentionIndexes1798156800201';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE INDEX plans_by_end ON plans (finished_at) WHERE finished_at IS NOT NULL;
      ALTER TABLE withdrawn_discussions ADD at timestamptz NOT NULL DEFAULT now();
      CREATE INDEX ON withdrawn_discussions (at);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP INDEX plans_by_end; ALTER TABLE withdrawn_discussions DROP at');
  }
}
