import type { Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import type { KeyLink } from './cycle-rule';
import type { TaskRecord } from './task-record';
import { RECORD, type TaskLink } from './tasks.repository';

/** The graph of a plan or pool, as it grows after its start. */
@Injectable()
export class LinksRepository {
  /** Adds the links that are new, and counts them as unmet unless their dependency is completed. */
  async add(tx: Transaction, links: TaskLink[]): Promise<void> {
    await tx.query(
      `WITH added AS (
         INSERT INTO task_links (task_id, dependency_id) SELECT * FROM unnest($1::uuid[], $2::uuid[])
         ON CONFLICT DO NOTHING RETURNING task_id, dependency_id
       ), unmet AS (
         SELECT task_id, count(*) FROM added JOIN tasks ON id = dependency_id WHERE status <> 'completed' GROUP BY task_id
       ) UPDATE tasks SET unmet = tasks.unmet + unmet.count FROM unmet WHERE id = unmet.task_id`,
      [links.map(({ taskId }) => taskId), links.map(({ dependencyId }) => dependencyId)],
    );
  }

  async saveOutline(tx: Transaction, { id, outline, version }: TaskRecord): Promise<void> {
    await tx.query('UPDATE tasks SET outline = $2, version = $3 WHERE id = $1', [id, outline, version]);
  }

  /** The unmet links that lead back from these tasks, at any depth. */
  listBefore(tx: Transaction, taskIds: string[]): Promise<KeyLink[]> {
    return tx.query(
      `WITH RECURSIVE earlier (task) AS (
         SELECT unnest($1::uuid[])
         UNION
         SELECT id FROM earlier JOIN task_links ON task_id = earlier.task JOIN tasks ON id = dependency_id
         WHERE status <> 'completed'
       ) SELECT waiter.key, dependency.key AS waits_for FROM earlier
         JOIN tasks AS waiter ON waiter.id = earlier.task
         JOIN task_links ON task_id = earlier.task
         JOIN tasks AS dependency ON dependency.id = dependency_id`,
      [taskIds],
    );
  }

  /** What a parent still waits for, apart from its own subtasks. A new subtask waits for the same. */
  async listInherited(tx: Transaction, parentId: string): Promise<string[]> {
    const rows = await tx.query<{ id: string }>(
      `SELECT id FROM task_links JOIN tasks ON id = dependency_id
       WHERE task_id = $1::uuid AND status <> 'completed' AND outline->>'parentTaskId' IS DISTINCT FROM $1::text`,
      [parentId],
    );
    return rows.map(({ id }) => id);
  }

  /** The blocked tasks behind this one, at any depth, that name it as what stops them. */
  loadStuckBehind(tx: Transaction, { id, key }: TaskRecord): Promise<TaskRecord[]> {
    return tx.query(
      `WITH RECURSIVE behind (task) AS (
         SELECT $1::uuid
         UNION
         SELECT task_id FROM behind JOIN task_links ON dependency_id = behind.task JOIN tasks ON id = task_id
         WHERE status = 'blocked' AND strpos(progress->>'waitingFor', $2) > 0
       ) SELECT ${RECORD} FROM tasks JOIN behind ON id = behind.task WHERE id <> $1`,
      [id, `"${key}"`],
    );
  }
}
