import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Retirements implements MigrationInterface {
  readonly name = 'Retirements1798156800021';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Events come in any order: an heir can be heard to retire before it is heard to inherit.
      CREATE TABLE retirements (
        project_id text NOT NULL,
        agent_id text NOT NULL,
        at timestamptz NOT NULL,
        heir_id text,
        PRIMARY KEY (project_id, agent_id, at)
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE retirements');
  }
}
