import type { MigrationInterface, QueryRunner } from 'typeorm';

export class SessionHolders implements MigrationInterface {
  readonly name = 'SessionHolders1798156800055';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE http_sessions ADD claimed_with text, ADD bound_runner_id uuid;
      UPDATE http_sessions SET claimed_with = (SELECT owner FROM http_runners WHERE id = (home->>'runnerId')::uuid),
        bound_runner_id = CASE WHEN executor_session_id IS NOT NULL THEN (home->>'runnerId')::uuid END;
      CREATE INDEX http_runners_by_owner ON http_runners (owner);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP INDEX http_runners_by_owner;
      ALTER TABLE http_sessions DROP claimed_with, DROP bound_runner_id;
    `);
  }
}
