import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AccessTables implements MigrationInterface {
  readonly name = 'AccessTables1798156800060';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE tokens
        ADD seq bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
        ADD projects text[],
        ADD created_by text,
        ADD expires_at timestamptz,
        ADD revoked_at timestamptz,
        ADD last_used_at timestamptz;
      CREATE UNIQUE INDEX tokens_by_folded_name ON tokens (lower(name));
      CREATE INDEX tokens_live ON tokens (coalesce(expires_at, 'infinity')) WHERE revoked_at IS NULL;

      CREATE TABLE audit_entries (
        seq bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        at timestamptz NOT NULL DEFAULT now(),
        actor text,
        action text NOT NULL,
        project_id text,
        target text,
        fields text[] NOT NULL,
        created_id text,
        outcome text NOT NULL,
        address text
      );
      CREATE INDEX ON audit_entries (at);
      CREATE INDEX ON audit_entries (actor, seq);
      CREATE INDEX ON audit_entries (action, seq);
      CREATE INDEX ON audit_entries (project_id, seq);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE audit_entries;
      DROP INDEX tokens_by_folded_name;
      DELETE FROM tokens WHERE name <> 'admin';
      ALTER TABLE tokens DROP seq, DROP projects, DROP created_by, DROP expires_at, DROP revoked_at, DROP last_used_at;
    `);
  }
}
