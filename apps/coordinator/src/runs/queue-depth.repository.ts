import type { Sql } from '@muster/platform';
import { Injectable } from '@nestjs/common';

@Injectable()
export class QueueDepthRepository {
  /** The runs of tasks are left out: the dispatcher bounds those, and they cost this count's index nothing. */
  async countPending(sql: Sql, projectId: string): Promise<number> {
    const [row] = await sql.query<{ count: number }>(
      "SELECT count(*) FROM runs WHERE project_id = $1 AND status = 'pending' AND task_id IS NULL",
      [projectId],
    );
    return row?.count ?? 0;
  }
}
