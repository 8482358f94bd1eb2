import type { MigrationInterface, QueryRunner } from 'typeorm';

export class FinishedRuns implements MigrationInterface {
  readonly name = 'FinishedRuns1798156800100';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE INDEX runs_done_by_agent ON runs (project_id, agent_id, finished_at) INCLUDE (status, started_at)
        WHERE agent_id IS NOT NULL AND finished_at IS NOT NULL AND kind IN ('prompt', 'command');
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP INDEX runs_done_by_agent');
  }
}
