import type { MigrationInterface, QueryRunner } from 'typeorm';

export class TeamTables implements MigrationInterface {
  readonly name = 'TeamTables1798156800011';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE projects ADD status text NOT NULL DEFAULT 'active', ADD folder text NOT NULL DEFAULT '.',
                           ADD knowledge text NOT NULL DEFAULT '';
      ALTER TABLE runners ADD lease_seconds integer;
      ALTER TABLE agents ADD port integer, ADD created_by text, ADD last_active_at timestamptz,
                         ADD memory text NOT NULL DEFAULT '', ADD inherited_folders jsonb NOT NULL DEFAULT '[]',
                         ADD is_leaving boolean NOT NULL DEFAULT false, ADD UNIQUE (project_id, port) DEFERRABLE;
      CREATE INDEX agents_by_boss ON agents (project_id, (definition->>'reportsTo'));

      ALTER TABLE runs ADD round integer;
      CREATE INDEX runs_by_agent ON runs (project_id, agent_id, seq) WHERE agent_id IS NOT NULL;
      CREATE INDEX runs_open_by_agent ON runs (project_id, agent_id) WHERE agent_id IS NOT NULL AND finished_at IS NULL;

      -- When each project was last served while another waited too.
      CREATE TABLE project_turns (project_id text PRIMARY KEY, served_at timestamptz NOT NULL);
      -- Has a row while the whole fleet is paused.
      CREATE TABLE fleet_hold (is_held boolean PRIMARY KEY CHECK (is_held), since timestamptz NOT NULL DEFAULT now());
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE fleet_hold, project_turns;
      DROP INDEX runs_open_by_agent, runs_by_agent, agents_by_boss;
      ALTER TABLE runs DROP round;
      ALTER TABLE agents DROP port, DROP created_by, DROP last_active_at, DROP memory, DROP inherited_folders,
                         DROP is_leaving;
      ALTER TABLE runners DROP lease_seconds;
      ALTER TABLE projects DROP status, DROP folder, DROP knowledge;
    `);
  }
}
