import type { AgentDefinition, BlueprintExtras } from '@muster/contracts';
import type { Sql, Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';

export const DEFAULT_PROJECT = 'default';

export interface BlueprintRow {
  id: string;
  projectId: string;
  definition: AgentDefinition;
  extras: BlueprintExtras;
  createdAt: string;
  updatedAt: string;
}

export interface Search {
  /** The only projects to look in. Null: all. */
  projects: string[] | null;
  /** Projects whose agent wins over another of its name, the first most of all. */
  preferred: string[];
}

const COLUMNS = `id, project_id, definition, coalesce(extras, '{}') AS extras, created_at,
  greatest(agents.updated_at, blueprints.updated_at) AS updated_at`;
const WITHIN_REACH = `agents LEFT JOIN blueprints ON agent_uuid = uuid WHERE ($1::text[] IS NULL OR project_id = ANY ($1))
  AND NOT EXISTS (SELECT FROM projects WHERE projects.id = project_id AND status = 'archived')`;
const BEST_FIRST = `array_position($2::text[] || '${DEFAULT_PROJECT}'::text, project_id), agents.updated_at DESC`;

@Injectable()
export class BlueprintsRepository {
  /** By id, or else by the name that it is shown under. */
  async find(sql: Sql, name: string, { projects, preferred }: Search): Promise<BlueprintRow | undefined> {
    const [row] = await sql.query<BlueprintRow>(
      `SELECT ${COLUMNS} FROM ${WITHIN_REACH} AND (id = $3 OR definition->>'name' = $3)
       ORDER BY id = $3 DESC, ${BEST_FIRST} LIMIT 1`,
      [projects, preferred, name],
    );
    return row;
  }

  /** Of agents with one id, only the one that `find` gives. */
  list(sql: Sql, { projects, preferred }: Search, tags: string[], limit: number): Promise<BlueprintRow[]> {
    return sql.query(
      `SELECT * FROM (
         SELECT DISTINCT ON (id) ${COLUMNS} FROM ${WITHIN_REACH} ORDER BY id, ${BEST_FIRST}
       ) AS found
       WHERE coalesce(extras->'tags', '[]') ?& $3 AND definition->>'visibility' IS DISTINCT FROM 'internal'
       ORDER BY id COLLATE "C" LIMIT $4`,
      [projects, preferred, tags, limit],
    );
  }

  /** Gives the ids of the agents whose extras have changed. */
  async saveExtras(
    tx: Transaction,
    projectId: string,
    extras: Record<string, BlueprintExtras>,
  ): Promise<string[]> {
    const rows = await tx.query<{ id: string }>(
      `WITH saved AS (
         INSERT INTO blueprints (agent_uuid, extras)
         SELECT uuid, value FROM jsonb_each($2) JOIN agents ON project_id = $1 AND id = key
         ON CONFLICT (agent_uuid) DO UPDATE SET extras = excluded.extras, updated_at = now()
         WHERE blueprints.extras <> excluded.extras RETURNING agent_uuid
       ) SELECT id FROM saved JOIN agents ON uuid = agent_uuid`,
      [projectId, JSON.stringify(extras)],
    );
    return rows.map(({ id }) => id);
  }
}
