import type { MigrationInterface, QueryRunner } from 'typeorm';

export class WebhookTables implements MigrationInterface {
  readonly name = 'WebhookTables1798156800080';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE secrets (id uuid, type text, key_id text NOT NULL, sealed bytea NOT NULL, PRIMARY KEY (id, type));

      CREATE TABLE webhooks (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        seq bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
        name text NOT NULL UNIQUE,
        target text NOT NULL,
        format text NOT NULL,
        events text[],
        min_severity text NOT NULL,
        project_id text,
        enabled boolean NOT NULL DEFAULT true,
        -- Where the feed ended when it was made or resumed.
        after_seq bigint NOT NULL,
        quiet_until timestamptz NOT NULL DEFAULT '-infinity',
        created_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX webhooks_listening ON webhooks (after_seq) WHERE enabled;

      CREATE TABLE deliveries (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        seq bigint GENERATED ALWAYS AS IDENTITY,
        webhook_id uuid NOT NULL REFERENCES webhooks ON DELETE CASCADE,
        event text NOT NULL,
        body text NOT NULL,
        status text NOT NULL DEFAULT 'pending',
        -- Grows as an attempt begins, so that only the latest can record its end.
        attempt integer NOT NULL DEFAULT 0,
        attempts jsonb NOT NULL DEFAULT '[]',
        due_at timestamptz NOT NULL DEFAULT now(),
        created_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX deliveries_by_webhook ON deliveries (webhook_id, seq);
      CREATE INDEX deliveries_due ON deliveries (webhook_id, due_at) WHERE status = 'pending';
      CREATE INDEX deliveries_by_age ON deliveries (created_at);

      CREATE TABLE webhook_allowlist (id boolean PRIMARY KEY, ranges text[] NOT NULL);
      INSERT INTO webhook_allowlist VALUES (true, '{}');
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE webhook_allowlist, deliveries, webhooks, secrets');
  }
}
