import type { MigrationInterface, QueryRunner } from 'typeorm';

export class RunUrgency implements MigrationInterface {
  readonly name = 'RunUrgency1798156800014';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE runs ADD urgency smallint NOT NULL DEFAULT 0;
      DROP INDEX runs_queued;
      CREATE INDEX runs_queued ON runs (queue_key, continues DESC, priority DESC, urgency DESC, seq)
        WHERE status = 'pending' AND NOT is_held;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE runs DROP urgency;
      CREATE INDEX runs_queued ON runs (queue_key, continues DESC, priority DESC, seq)
        WHERE status = 'pending' AND NOT is_held;
    `);
  }
}
