import {
  type Agent,
  type AgentDefinition,
  executorOf,
  type Input,
  type Page,
  VISIBILITIES,
  withDefaults,
} from '@muster/contracts';
import { type Sql, toPage, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { GRANT_COLUMNS } from '../approvals/grants.repository';
import type { PortUse } from './ports';

type Kept =
  'createdBy' | 'stopped' | 'lastActiveAt' | 'memorySummary' | 'inheritedFolders' | 'grantedPermissions';

interface AgentRow extends Pick<Agent, 'id' | 'uuid' | 'projectId' | 'createdAt' | 'updatedAt' | Kept> {
  seq: number;
  definition: AgentDefinition;
  port: number | null;
  /** Not counting those that it made, or leave to make one would be leave to set anyone to work. */
  hasReports: boolean;
}

const SELECT_AGENTS = `SELECT seq, uuid, project_id, id, definition, port, created_by, stopped, last_active_at, memory AS memory_summary,
  inherited_folders, created_at, updated_at,
  EXISTS (SELECT FROM agents AS report
          WHERE report.project_id = agents.project_id AND report.definition->>'reportsTo' = agents.id
            AND report.created_by IS DISTINCT FROM agents.id) AS has_reports,
  (SELECT coalesce(json_agg(held), '[]') FROM (
     SELECT ${GRANT_COLUMNS} FROM grants
     WHERE project_id = agents.project_id AND agent_id = agents.id AND used_by IS NULL AND run_id IS NULL ORDER BY seq
   ) AS held) AS granted_permissions
  FROM agents`;

function toAgent({ seq, definition, port, hasReports, ...row }: AgentRow): Agent {
  const isSupervisor = hasReports || !(definition.reportsTo || definition.ephemeral);
  return {
    ...row,
    ...definition,
    name: definition.name ?? row.id,
    executor: executorOf(definition),
    visibility: definition.visibility ?? 'project',
    port: port ?? undefined,
    permissions: withDefaults(definition.permissions, { isSupervisor }),
  };
}

@Injectable()
export class AgentsRepository {
  /** False if the id is taken. */
  async insert(
    tx: Transaction,
    projectId: string,
    id: string,
    definition: AgentDefinition,
    { createdBy, memorySummary = '' }: { createdBy?: string; memorySummary?: string } = {},
  ): Promise<boolean> {
    const rows = await tx.query(
      `INSERT INTO agents (project_id, id, definition, created_by, memory) VALUES ($1, $2, $3, $4, $5)
       ON CONFLICT (project_id, id) DO NOTHING RETURNING 1`,
      [projectId, id, definition, createdBy, memorySummary],
    );
    return rows.length > 0;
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
    const rows = await sql.query<AgentRow>(`${SELECT_AGENTS} WHERE project_id = $1 AND id = $2`, [
      projectId,
      id,
    ]);
    return rows.map(toAgent)[0];
  }

  /** As it was written, with no default filled in. */
  async findDefinition(sql: Sql, projectId: string, id: string): Promise<AgentDefinition | undefined> {
    const [row] = await sql.query<AgentRow>(
      'SELECT definition FROM agents WHERE project_id = $1 AND id = $2',
      [projectId, id],
    );
    return row?.definition;
  }

  async remove(tx: Transaction, projectId: string, id: string): Promise<void> {
    // Nobody could start it again, and its runs would wait for ever.
    await this.setStopped(tx, projectId, id, false);
    await tx.query('DELETE FROM agents WHERE project_id = $1 AND id = $2', [projectId, id]);
  }

  /** False if nothing changed. Its unfinished runs follow it. */
  async setStopped(tx: Transaction, projectId: string, id: string, stopped: boolean): Promise<boolean> {
    const rows = await tx.query(
      `WITH changed AS (
         UPDATE agents SET stopped = $3, updated_at = now() WHERE project_id = $1 AND id = $2 AND stopped <> $3 RETURNING 1
       ), followed AS (
         UPDATE runs SET is_agent_stopped = $3
         WHERE project_id = $1 AND agent_id = $2 AND finished_at IS NULL AND EXISTS (SELECT FROM changed)
       ) SELECT FROM changed`,
      [projectId, id, stopped],
    );
    return rows.length > 0;
  }

  async findByName(sql: Sql, projectId: string, name: string): Promise<Agent | undefined> {
    const rows = await sql.query<AgentRow>(
      `${SELECT_AGENTS} WHERE project_id = $1 AND $2 IN (id, definition->>'name') ORDER BY id = $2 DESC, seq LIMIT 1`,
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

  listPortUses(tx: Transaction, projectId: string): Promise<PortUse[]> {
    return tx.query(
      `SELECT id, port AS current, definition->'port' AS chosen, coalesce(definition->>'serverType', 'none') <> 'none' AS serves
       FROM agents WHERE project_id = $1 ORDER BY seq`,
      [projectId],
    );
  }

  async setPorts(tx: Transaction, projectId: string, ports: Map<string, number | null>): Promise<void> {
    await tx.query(
      `UPDATE agents SET port = given.port FROM unnest($2::text[], $3::int[]) AS given (id, port)
       WHERE project_id = $1 AND agents.id = given.id AND agents.port IS DISTINCT FROM given.port`,
      [projectId, [...ports.keys()], [...ports.values()]],
    );
  }

  async setMemory(tx: Transaction, projectId: string, id: string, memory: string): Promise<void> {
    await tx.query('UPDATE agents SET memory = $3 WHERE project_id = $1 AND id = $2', [
      projectId,
      id,
      memory,
    ]);
  }

  async list(sql: Sql, { projectId, visibility, cursor, limit }: Input<'listAgents'>): Promise<Page<Agent>> {
    const shown = visibility === 'all' ? VISIBILITIES : visibility ? [visibility] : ['external', 'project'];
    const rows = await sql.query<AgentRow>(
      `${SELECT_AGENTS}
       WHERE project_id = $1 AND seq > $2 AND coalesce(definition->>'visibility', 'project') = ANY ($4) ORDER BY seq LIMIT $3`,
      [projectId, cursor ?? 0, limit + 1, shown],
    );
    return toPage(rows, limit, toAgent);
  }
}
