import type { MigrationInterface, QueryRunner } from 'typeorm';

export class DiscussionTables implements MigrationInterface {
  readonly name = 'DiscussionTables1798156800140';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE discussions (
        id uuid PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
        project_id text NOT NULL,
        task_id uuid,
        status text NOT NULL,
        -- Kept apart from the record, so that a list reads no contributions.
        summary json NOT NULL,
        record json NOT NULL
      );
      CREATE INDEX discussions_by_project ON discussions (project_id, seq);
      CREATE INDEX discussions_by_status ON discussions (status, seq);
      CREATE INDEX discussions_by_task ON discussions (task_id, seq) WHERE task_id IS NOT NULL;

      CREATE TABLE discussion_turns (run_id uuid PRIMARY KEY, discussion_id uuid NOT NULL);

      -- Withdrawn before they were heard to be wanted.
      CREATE TABLE withdrawn_discussions (id uuid PRIMARY KEY);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE withdrawn_discussions, discussion_turns, discussions');
  }
}
