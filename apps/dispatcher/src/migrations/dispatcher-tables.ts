import type { MigrationInterface, QueryRunner } from 'typeorm';

export class DispatcherTables implements MigrationInterface {
  readonly name = 'DispatcherTables1798156800001';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE plans (
        id uuid PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
        project_id text NOT NULL,
        name text NOT NULL,
        settings jsonb NOT NULL,
        file text,
        merge_queue text,
        status text NOT NULL DEFAULT 'running',
        cancel_requested boolean NOT NULL DEFAULT false,
        base_commit text,
        version integer NOT NULL DEFAULT 1,
        created_at timestamptz NOT NULL DEFAULT now(),
        finished_at timestamptz
      );
      CREATE INDEX plans_by_project ON plans (project_id, seq);

      CREATE TABLE tasks (
        id uuid PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY,
        project_id text NOT NULL,
        plan_id uuid NOT NULL REFERENCES plans,
        key text NOT NULL,
        kind text NOT NULL,
        outline jsonb NOT NULL,
        spec jsonb NOT NULL,
        merge_queue text,
        unmet integer NOT NULL,
        progress jsonb NOT NULL,
        status text GENERATED ALWAYS AS (progress->>'status') STORED,
        turn text GENERATED ALWAYS AS (progress->>'turn') STORED,
        version integer NOT NULL DEFAULT 1,
        created_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX tasks_by_plan ON tasks (plan_id, status);
      CREATE INDEX tasks_by_project ON tasks (project_id, seq);
      CREATE INDEX tasks_in_merge_queue ON tasks (merge_queue, turn, (progress->>'queuedAt')) WHERE turn IS NOT NULL;
      CREATE UNIQUE INDEX tasks_one_turn_at_a_time ON tasks (merge_queue) WHERE turn = 'held';

      CREATE TABLE task_links (
        dependency_id uuid NOT NULL,
        task_id uuid NOT NULL,
        PRIMARY KEY (dependency_id, task_id)
      );
      CREATE INDEX task_links_by_task ON task_links (task_id);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE task_links, tasks, plans');
  }
}
