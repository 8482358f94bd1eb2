import type { MigrationInterface, QueryRunner } from 'typeorm';

export class TriggerTables implements MigrationInterface {
  readonly name = 'TriggerTables1798156800081';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE triggers (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        seq bigint GENERATED ALWAYS AS IDENTITY,
        project_id text NOT NULL,
        name text NOT NULL,
        definition jsonb NOT NULL,
        -- The types of event that it listens for. Empty for an incoming webhook.
        event_types text[] NOT NULL,
        filter jsonb,
        enabled boolean NOT NULL,
        -- Where the feed ended when it was saved or resumed.
        after_seq bigint NOT NULL,
        firing_count bigint NOT NULL DEFAULT 0,
        last_fired_at timestamptz,
        fired_that_hour integer NOT NULL DEFAULT 0,
        last_cut_off_at timestamptz,
        created_at timestamptz NOT NULL DEFAULT now(),
        UNIQUE (project_id, name)
      );
      CREATE INDEX triggers_listening ON triggers (after_seq) WHERE enabled AND event_types <> '{}';

      CREATE TABLE trigger_firings (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        seq bigint GENERATED ALWAYS AS IDENTITY,
        trigger_id uuid NOT NULL REFERENCES triggers ON DELETE CASCADE,
        key text NOT NULL,
        event text NOT NULL,
        status text NOT NULL,
        run_id uuid,
        plan_id uuid,
        error text,
        created_at timestamptz NOT NULL DEFAULT now(),
        finished_at timestamptz,
        UNIQUE (trigger_id, key)
      );
      CREATE INDEX trigger_firings_by_trigger ON trigger_firings (trigger_id, seq);
      CREATE INDEX trigger_firings_running ON trigger_firings (coalesce(run_id, plan_id)) WHERE status = 'running';
      CREATE INDEX trigger_firings_by_age ON trigger_firings (created_at);

      -- The triggers that led, one after another, to a run, a plan, a task or an agent's present work.
      CREATE TABLE trigger_chains (key text PRIMARY KEY, chain text[] NOT NULL, saved_at timestamptz NOT NULL DEFAULT now());
      CREATE INDEX trigger_chains_by_age ON trigger_chains (saved_at);

      CREATE TABLE feed_cursor (id boolean PRIMARY KEY, seq bigint NOT NULL);
      INSERT INTO feed_cursor VALUES (true, 0);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE feed_cursor, trigger_chains, trigger_firings, triggers');
  }
}
