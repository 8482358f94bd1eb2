import type { MigrationInterface, QueryRunner } from 'typeorm';

export class GatewayTables implements MigrationInterface {
  readonly name = 'GatewayTables1798156800001';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE tokens (
        name text PRIMARY KEY,
        hash bytea NOT NULL UNIQUE,
        role text NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now()
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE tokens');
  }
}
