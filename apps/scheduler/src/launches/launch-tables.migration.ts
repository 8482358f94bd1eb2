import type { MigrationInterface, QueryRunner } from 'typeorm';

export class LaunchTables implements MigrationInterface {
  readonly name = 'LaunchTables1798156800070';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE launches (
        id uuid PRIMARY KEY,
        key text NOT NULL UNIQUE,
        project_id text NOT NULL,
        source text NOT NULL,
        source_id text NOT NULL,
        kind text NOT NULL,
        round integer NOT NULL,
        finished_at timestamptz
      );
      CREATE INDEX launches_by_end ON launches (finished_at) WHERE finished_at IS NOT NULL;

      CREATE TABLE projects (
        id text PRIMARY KEY,
        status text NOT NULL,
        repository jsonb,
        updated_at timestamptz NOT NULL
      );

      CREATE TABLE fleet (id boolean PRIMARY KEY, is_paused boolean NOT NULL, updated_at timestamptz NOT NULL);
      INSERT INTO fleet VALUES (true, false, '-infinity');
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE launches, projects, fleet');
  }
}
