import {
  type Agent,
  type AgentDefinition,
  executorOf,
  type Input,
  type Page,
  VISIBILITIES,
} from '@muster/contracts';
import { type Sql, toPage, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';

interface AgentRow extends Pick<Agent, 'id' | 'uuid' | 'projectId' | 'createdAt' | 'updatedAt'> {
  seq: number;
  definition: AgentDefinition;
}

function toAgent({ seq, definition, ...row }: AgentRow): Agent {
  return {
    ...row,
    ...definition,
    createdBy: null,
    lastActiveAt: null,
    memorySummary: '',
    inheritedFolders: [],
    grantedPermissions: [],
    name: definition.name ?? row.id,
    executor: executorOf(definition),
    visibility: definition.visibility ?? 'project',
  };
}

@Injectable()
export class AgentsRepository {
  /** Undefined if the id is taken. */
  async insert(
    tx: Transaction,
    projectId: string,
    id: string,
    definition: AgentDefinition,
  ): Promise<Agent | undefined> {
    const rows = await tx.query<AgentRow>(
      'INSERT INTO agents (project_id, id, definition) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING *',
      [projectId, id, definition],
    );
    return rows.map(toAgent)[0];
  }

  /** Gives the ids of the agents that are new or have changed. */
  async upsert(
    tx: Transaction,
    projectId: string,
    agents: Record<string, AgentDefinition>,
  ): Promise<string[]> {
    const rows = await tx.query<{ id: string }>(
      `INSERT INTO agents (project_id, id, definition) SELECT $1, key, value FROM jsonb_each($2)
       ON CONFLICT (project_id, id) DO UPDATE SET definition = excluded.definition, updated_at = now()
       WHERE agents.definition <> excluded.definition RETURNING id`,
      [projectId, JSON.stringify(agents)],
    );
    return rows.map(({ id }) => id);
  }

  async find(sql: Sql, projectId: string, id: string): Promise<Agent | undefined> {
    const rows = await sql.query<AgentRow>('SELECT * FROM agents WHERE project_id = $1 AND id = $2', [
      projectId,
      id,
    ]);
    return rows.map(toAgent)[0];
  }

  async remove(tx: Transaction, projectId: string, id: string): Promise<void> {
    await tx.query('DELETE FROM agents WHERE project_id = $1 AND id = $2', [projectId, id]);
  }

  async findByName(sql: Sql, projectId: string, name: string): Promise<Agent | undefined> {
    const rows = await sql.query<AgentRow>(
      "SELECT * FROM agents WHERE project_id = $1 AND $2 IN (id, definition->>'name') ORDER BY id = $2 DESC, seq LIMIT 1",
      [projectId, name],
    );
    return rows.map(toAgent)[0];
  }

  /** Each agent of the project, with its boss or null. */
  async bosses(sql: Sql, projectId: string): Promise<Map<string, string | null>> {
    const rows = await sql.query<{ id: string; boss: string | null }>(
      "SELECT id, definition->>'reportsTo' AS boss FROM agents WHERE project_id = $1",
      [projectId],
    );
    return new Map(rows.map(({ id, boss }) => [id, boss]));
  }

  async list(sql: Sql, { projectId, visibility, cursor, limit }: Input<'listAgents'>): Promise<Page<Agent>> {
    const shown = visibility === 'all' ? VISIBILITIES : visibility ? [visibility] : ['external', 'project'];
    const rows = await sql.query<AgentRow>(
      `SELECT * FROM agents
       WHERE project_id = $1 AND seq > $2 AND coalesce(definition->>'visibility', 'project') = ANY ($4) ORDER BY seq LIMIT $3`,
      [projectId, cursor ?? 0, limit + 1, shown],
    );
    return toPage(rows, limit, toAgent);
  }
}
