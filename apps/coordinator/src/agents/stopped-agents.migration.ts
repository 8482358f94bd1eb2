import type { MigrationInterface, QueryRunner } from 'typeorm';

const QUEUED = `CREATE INDEX runs_queued ON runs (queue_key, continues DESC, priority DESC, urgency DESC, seq)
  WHERE status = 'pending' AND NOT is_held`;

export class StoppedAgents implements MigrationInterface {
  readonly name = 'StoppedAgents1798156800120';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE agents ADD stopped boolean NOT NULL DEFAULT false;
      -- Its agent's flag, copied so that the queues' index leaves the run out.
      ALTER TABLE runs ADD is_agent_stopped boolean NOT NULL DEFAULT false;
      DROP INDEX runs_queued;
      ${QUEUED} AND NOT is_agent_stopped;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`ALTER TABLE agents DROP stopped; ALTER TABLE runs DROP is_agent_stopped; ${QUEUED};`);
  }
}
