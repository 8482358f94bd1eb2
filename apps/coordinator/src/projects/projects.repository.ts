import type { Page, Project } from '@muster/contracts';
import { type Sql, toPage, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';

export type ProjectSettings = Omit<Project, 'createdAt' | 'updatedAt'>;

const COLUMNS =
  'id, name, description, status, folder, knowledge, max_concurrent_workers, git_config, created_at, updated_at';

function parametersOf(settings: ProjectSettings): unknown[] {
  const { id, name, description, maxConcurrentWorkers, gitConfig, status, folder, knowledge } = settings;
  return [id, name, description, maxConcurrentWorkers, gitConfig, status, folder, knowledge];
}

@Injectable()
export class ProjectsRepository {
  /** Undefined if the id is taken. */
  async insert(tx: Transaction, settings: ProjectSettings): Promise<Project | undefined> {
    const [project] = await tx.query<Project>(
      `INSERT INTO projects (id, name, description, max_concurrent_workers, git_config, status, folder, knowledge)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING RETURNING ${COLUMNS}`,
      parametersOf(settings),
    );
    return project;
  }

  async update(tx: Transaction, settings: ProjectSettings): Promise<Project> {
    const [project] = await tx.query<Project>(
      `UPDATE projects SET name = $2, description = $3, max_concurrent_workers = $4, git_config = $5,
                           status = $6, folder = $7, knowledge = $8, updated_at = now()
       WHERE id = $1 RETURNING ${COLUMNS}`,
      parametersOf(settings),
    );
    return project as Project;
  }

  async find(sql: Sql, id: string, { lock = false } = {}): Promise<Project | undefined> {
    const [project] = await sql.query<Project>(
      `SELECT ${COLUMNS} FROM projects WHERE id = $1 ${lock ? 'FOR NO KEY UPDATE' : ''}`,
      [id],
    );
    return project;
  }

  async isBusy(sql: Sql, id: string): Promise<boolean> {
    return (
      (
        await sql.query(
          `SELECT FROM runs WHERE project_id = $1 AND finished_at IS NULL
           UNION ALL SELECT FROM approvals WHERE project_id = $1 AND is_open LIMIT 1`,
          [id],
        )
      ).length > 0
    );
  }

  async list(sql: Sql, cursor: string | undefined, limit: number): Promise<Page<Project>> {
    const rows = await sql.query<Project & { seq: number }>(
      `SELECT seq, ${COLUMNS} FROM projects WHERE seq > $1 ORDER BY seq LIMIT $2`,
      [cursor ?? 0, limit + 1],
    );
    return toPage(rows, limit, ({ seq, ...project }) => project);
  }
}
