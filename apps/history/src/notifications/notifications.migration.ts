import type { MigrationInterface, QueryRunner } from 'typeorm';

export class NotificationIds implements MigrationInterface {
  readonly name = 'NotificationIds1798156800080';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE feed ADD COLUMN once_id uuid;
      CREATE UNIQUE INDEX feed_once ON feed (once_id) WHERE once_id IS NOT NULL;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE feed DROP COLUMN once_id');
  }
}
