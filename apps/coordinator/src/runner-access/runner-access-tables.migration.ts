import type { MigrationInterface, QueryRunner } from 'typeorm';

export class RunnerAccessTables implements MigrationInterface {
  readonly name = 'RunnerAccessTables1798156800061';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- It outlives the runner's own row, as a session may come back to its runner after weeks.
      -- An id that was in use before this table has no hash until its runner joins again.
      CREATE TABLE runner_passwords (runner_id uuid PRIMARY KEY, hash bytea);
      INSERT INTO runner_passwords (runner_id)
        SELECT id FROM runners UNION SELECT runner_id FROM runs WHERE runner_id IS NOT NULL;

      -- A runner may still send the transcript of a lease that it has lost.
      CREATE TABLE former_leases (run_id uuid, fence integer, runner_id uuid NOT NULL, PRIMARY KEY (run_id, fence));
      CREATE FUNCTION keep_former_lease() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
          INSERT INTO former_leases VALUES (OLD.id, OLD.fence, OLD.runner_id) ON CONFLICT DO NOTHING;
          RETURN NULL;
        END $$;
      CREATE TRIGGER keep_former_lease AFTER UPDATE OF runner_id, fence ON runs FOR EACH ROW
        WHEN (OLD.runner_id IS NOT NULL AND (OLD.runner_id, OLD.fence) IS DISTINCT FROM (NEW.runner_id, NEW.fence))
        EXECUTE FUNCTION keep_former_lease();
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP FUNCTION keep_former_lease CASCADE; DROP TABLE former_leases, runner_passwords');
  }
}
