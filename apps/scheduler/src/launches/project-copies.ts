import type { Project, ProjectStatus } from '@muster/contracts';
import type { Sql } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import type { Repository } from './launch';

export type Hold = 'project_paused' | 'project_archived' | 'fleet_paused';

/** The little that the scheduler knows of projects and the fleet. News comes in any order, and the latest wins. */
@Injectable()
export class ProjectCopies {
  async save(sql: Sql, { id, status, gitConfig, updatedAt }: Project): Promise<void> {
    const repository = gitConfig && { url: gitConfig.url, defaultRef: gitConfig.defaultRef };
    await sql.query(
      `INSERT INTO projects (id, status, repository, updated_at) VALUES ($1, $2, $3, $4)
       ON CONFLICT (id) DO UPDATE SET status = $2, repository = $3, updated_at = $4 WHERE projects.updated_at <= $4`,
      [id, status, repository, updatedAt],
    );
  }

  async saveFleet(sql: Sql, isPaused: boolean, at: string): Promise<void> {
    await sql.query('UPDATE fleet SET is_paused = $1, updated_at = $2 WHERE id = true AND updated_at <= $2', [
      isPaused,
      at,
    ]);
  }

  async repositoryOf(sql: Sql, projectId: string): Promise<Repository | null> {
    const [row] = await sql.query<{ repository: Repository | null }>(
      'SELECT repository FROM projects WHERE id = $1',
      [projectId],
    );
    return row?.repository ?? null;
  }

  /** Why nothing would start in the project now, if so. What is launched all the same waits in the queue. */
  async holdOn(sql: Sql, projectId: string): Promise<Hold | null> {
    const [row] = await sql.query<{ status: ProjectStatus | null; isPaused: boolean }>(
      'SELECT (SELECT status FROM projects WHERE id = $1), is_paused FROM fleet WHERE id = true',
      [projectId],
    );
    if (row?.status === 'paused' || row?.status === 'archived') return `project_${row.status}`;
    return row?.isPaused ? 'fleet_paused' : null;
  }
}
