import type { MigrationInterface, QueryRunner } from 'typeorm';

export class FoundMergesTable implements MigrationInterface {
  readonly name = 'FoundMergesTable1798156800202';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- What a restore has found in git. The dispatcher takes it in when it starts.
      CREATE TABLE found_merges (task_id uuid PRIMARY KEY, commit text NOT NULL, onto text NOT NULL);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE found_merges');
  }
}
