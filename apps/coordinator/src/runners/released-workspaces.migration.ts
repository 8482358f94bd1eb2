import type { MigrationInterface, QueryRunner } from 'typeorm';

export class ReleasedWorkspacesTable implements MigrationInterface {
  readonly name = 'ReleasedWorkspacesTable1798156800190';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE released_workspaces (key text PRIMARY KEY, released_at timestamptz NOT NULL DEFAULT now());
      CREATE INDEX released_workspaces_by_age ON released_workspaces (released_at);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE released_workspaces');
  }
}
