import type { Sql } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import type { CheckedTask } from './publish-request';

@Injectable()
export class ChecksRepository {
  /** The completed tasks and checkpoints of a plan that have checks, in order, without their prompts. */
  listChecked(sql: Sql, planId: string): Promise<CheckedTask[]> {
    return sql.query(
      `SELECT kind, spec->'verify' AS verify, spec->'env' AS env, spec->'demands' AS demands,
              spec->'timeoutSeconds' AS timeout_seconds
       FROM tasks WHERE plan_id = $1 AND status = 'completed' AND spec->'verify' <> '[]' ORDER BY seq`,
      [planId],
    );
  }
}
