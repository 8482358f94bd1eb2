import type { MigrationInterface, QueryRunner } from 'typeorm';

/** The tables that every service has. */
export class PlatformTables implements MigrationInterface {
  readonly name = 'PlatformTables1798156800000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE outbox (
        seq bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        id uuid NOT NULL,
        type text NOT NULL,
        event json NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX outbox_by_id ON outbox (id);

      CREATE TABLE inbox (
        id uuid PRIMARY KEY,
        committed_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX inbox_by_age ON inbox USING brin (committed_at);

      CREATE TABLE failing_events (
        id uuid PRIMARY KEY,
        type text NOT NULL,
        event json NOT NULL,
        error text NOT NULL,
        failures integer NOT NULL,
        parked_at timestamptz
      );

      CREATE TABLE idempotency_keys (
        scope text NOT NULL,
        key text NOT NULL,
        request_hash text NOT NULL,
        result json,
        created_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (scope, key)
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE outbox, inbox, failing_events, idempotency_keys');
  }
}
