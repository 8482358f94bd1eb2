import type { MigrationInterface, QueryRunner } from 'typeorm';

export class TeamColumns implements MigrationInterface {
  readonly name = 'TeamColumns1798156800010';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE projects ADD status text NOT NULL DEFAULT 'active', ADD folder text NOT NULL DEFAULT '.',
                           ADD knowledge text NOT NULL DEFAULT '';
      ALTER TABLE runners ADD lease_seconds integer;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE projects DROP status, DROP folder, DROP knowledge;
      ALTER TABLE runners DROP lease_seconds;
    `);
  }
}
