import type { MigrationInterface, QueryRunner } from 'typeorm';

export class DiscussionTables implements MigrationInterface {
  readonly name = 'DiscussionTables1798156800141';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- One row for each call of start_discussion, so that the same call again starts nothing.
      CREATE TABLE discussion_calls (
        run_id uuid NOT NULL,
        call_key text NOT NULL,
        discussion_id uuid NOT NULL UNIQUE,
        -- The run still waits for it.
        is_open boolean NOT NULL DEFAULT true,
        ended json,
        PRIMARY KEY (run_id, call_key)
      );

      -- What prompts are told of a decision, for as long as the project has its document.
      CREATE TABLE decisions (
        document_id uuid PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
        document_version integer NOT NULL,
        project_id text NOT NULL,
        decided_at timestamptz NOT NULL,
        line text NOT NULL
      );
      CREATE INDEX decisions_in_order ON decisions (project_id, decided_at);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE decisions, discussion_calls');
  }
}
