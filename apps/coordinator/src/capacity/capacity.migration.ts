import type { MigrationInterface, QueryRunner } from 'typeorm';

export class FleetPressureTable implements MigrationInterface {
  readonly name = 'FleetPressureTable1798156800080';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE fleet_pressure (id integer PRIMARY KEY CHECK (id = 1), is_short boolean NOT NULL, turning_since bigint);
      INSERT INTO fleet_pressure VALUES (1, false, NULL);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE fleet_pressure');
  }
}
