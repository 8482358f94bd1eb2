import type { MigrationInterface, QueryRunner } from 'typeorm';

export class RetentionIndexes implements MigrationInterface {
  readonly name = 'RetentionIndexes1798156800200';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- How much of what it left has been cleared away. See SWEEPS.
      ALTER TABLE runs ADD swept smallint NOT NULL DEFAULT 0;
      CREATE INDEX runs_to_sweep ON runs (swept, seq) WHERE finished_at IS NOT NULL;
      ALTER TABLE withdrawn_runs ADD at timestamptz NOT NULL DEFAULT now();
      CREATE INDEX ON withdrawn_runs (at);
      ALTER TABLE withdrawn_approvals ADD at timestamptz NOT NULL DEFAULT now();
      CREATE INDEX ON withdrawn_approvals (at);
      CREATE INDEX grants_to_sweep ON grants (granted_at) WHERE run_id IS NOT NULL OR used_by IS NOT NULL;
      CREATE INDEX approvals_by_end ON approvals (resolved_at) WHERE NOT is_open;
      CREATE INDEX messages_by_age ON messages (created_at);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE runs DROP swept;
      ALTER TABLE withdrawn_runs DROP at;
      ALTER TABLE withdrawn_approvals DROP at;
      DROP INDEX grants_to_sweep, approvals_by_end, messages_by_age;
    `);
  }
}
