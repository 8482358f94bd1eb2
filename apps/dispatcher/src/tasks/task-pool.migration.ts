import type { MigrationInterface, QueryRunner } from 'typeorm';

export class TaskPool implements MigrationInterface {
  readonly name = 'TaskPool1798156800020';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE plans ADD COLUMN is_pool boolean NOT NULL DEFAULT false;
      CREATE INDEX tasks_by_key ON tasks (key, plan_id);

      UPDATE tasks SET
        outline = (outline - 'agent') || jsonb_build_object('urgency', 'normal', 'createdBy', 'human', 'parentTaskId',
          (SELECT id FROM tasks AS parent WHERE parent.key = tasks.outline->>'parent' AND parent.plan_id = tasks.plan_id)),
        progress = progress || jsonb_build_object(
          'assignedTo', outline->'agent',
          'work', CASE WHEN progress->>'stage' IN ('verify', 'merge') AND spec->'stages' ? 'execute' THEN 'done' ELSE 'open' END
        ) || '{"claimedBy": null, "claimedAt": null, "isAttached": false, "starts": "by-itself", "isPooled": false,
               "claim": null, "settledClaimId": null, "verdict": null, "round": 0, "awaitedApproval": null,
               "cleared": {"start": false, "merge": false}}';

      CREATE INDEX tasks_left_to_agent ON tasks (project_id, (progress->>'assignedTo'))
        WHERE progress->>'assignedTo' IS NOT NULL AND status <> 'completed';
      CREATE INDEX tasks_claimed_by_run ON tasks ((progress->'claim'->>'runId')) WHERE status = 'claimed';
      CREATE INDEX tasks_in_pool ON tasks (project_id) WHERE progress->>'isPooled' = 'true';
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP INDEX tasks_by_key, tasks_left_to_agent, tasks_claimed_by_run, tasks_in_pool;
      ALTER TABLE plans DROP COLUMN is_pool;
    `);
  }
}
