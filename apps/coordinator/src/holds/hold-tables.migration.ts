import type { MigrationInterface, QueryRunner } from 'typeorm';

export class HoldTables implements MigrationInterface {
  readonly name = 'HoldTables1798156800121';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE holds (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        seq bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
        fingerprint text NOT NULL UNIQUE,
        login text NOT NULL,
        cause text NOT NULL,
        message text NOT NULL,
        since timestamptz NOT NULL DEFAULT now(),
        resumes_at timestamptz,
        failed_trials integer NOT NULL,
        -- The one run that may try the login once the hold is due, and for how long it has that to itself.
        trial_run_id uuid,
        trial_until timestamptz
      );

      -- A row outlives its hold until its run is woken.
      CREATE TABLE hold_waits (
        run_id uuid PRIMARY KEY,
        hold_id uuid NOT NULL,
        reason text NOT NULL,
        since timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX hold_waits_by_hold ON hold_waits (hold_id, since);

      -- How often in a row its login has turned it away.
      ALTER TABLE runs ADD refusals smallint NOT NULL DEFAULT 0;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE holds, hold_waits; ALTER TABLE runs DROP refusals;');
  }
}
