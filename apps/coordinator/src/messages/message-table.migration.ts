import type { MigrationInterface, QueryRunner } from 'typeorm';

export class MessageTable implements MigrationInterface {
  readonly name = 'MessageTable1798156800013';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE messages (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        seq bigint GENERATED ALWAYS AS IDENTITY,
        project_id text NOT NULL,
        role text NOT NULL,
        sender text NOT NULL,
        recipient text NOT NULL,
        body text NOT NULL,
        metadata jsonb,
        from_run_id uuid,
        origin jsonb,
        round integer NOT NULL,
        status text NOT NULL DEFAULT 'stored',
        run_id uuid,
        -- Its place in that run's mail.
        number bigint,
        created_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE SEQUENCE mail_numbers OWNED BY messages.number;
      CREATE INDEX messages_by_project ON messages (project_id, seq);
      CREATE INDEX messages_by_run ON messages (run_id, number) WHERE run_id IS NOT NULL;
      CREATE INDEX messages_held ON messages (project_id, sender, recipient) WHERE status = 'held';
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`DROP TABLE messages`);
  }
}
