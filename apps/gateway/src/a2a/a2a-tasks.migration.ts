import type { MigrationInterface, QueryRunner } from 'typeorm';

export class A2aTasksTable implements MigrationInterface {
  readonly name = 'A2aTasksTable1798156800110';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE a2a_tasks (
        run_id uuid PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY,
        agent_uuid uuid NOT NULL,
        caller text NOT NULL,
        context_id text NOT NULL,
        message_id text NOT NULL,
        prompt text NOT NULL,
        UNIQUE (agent_uuid, caller, message_id)
      );
      CREATE INDEX ON a2a_tasks (agent_uuid, caller, seq);
      CREATE INDEX ON a2a_tasks (agent_uuid, caller, context_id, seq);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE a2a_tasks');
  }
}
