import type { Input, McpServerDefinition, McpServers, McpServerSummary, Page } from '@muster/contracts';
import { type Sql, toPage, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';

interface McpServerRow {
  seq: number;
  name: string;
  definition: McpServerDefinition;
  updatedAt: string;
}

function toSummary({ name, definition, updatedAt }: McpServerRow): McpServerSummary {
  // The URL may hold variables, and so need not parse.
  const target =
    definition.type === 'stdio'
      ? definition.command.trim().split(/\s/, 1)[0]
      : /^(?:\w+:\/\/)?(?:[^/?#]*@)?([^/?#]*)/.exec(definition.url)?.[1];
  return { name, type: definition.type, target: target ?? '', updatedAt };
}

@Injectable()
export class McpServersRepository {
  /** Gives the names of the servers that are new or have changed. */
  async upsert(tx: Transaction, projectId: string, servers: McpServers): Promise<string[]> {
    const rows = await tx.query<{ name: string }>(
      `INSERT INTO mcp_servers (project_id, name, definition) SELECT $1, key, value FROM jsonb_each($2)
       ON CONFLICT (project_id, name) DO UPDATE SET definition = excluded.definition, updated_at = now()
       WHERE mcp_servers.definition <> excluded.definition RETURNING name`,
      [projectId, JSON.stringify(servers)],
    );
    return rows.map(({ name }) => name);
  }

  /** False if there was none. */
  async remove(sql: Sql, projectId: string, name: string): Promise<boolean> {
    const rows = await sql.query('DELETE FROM mcp_servers WHERE project_id = $1 AND name = $2 RETURNING 1', [
      projectId,
      name,
    ]);
    return rows.length > 0;
  }

  async definitionsOf(sql: Sql, projectId: string): Promise<McpServers> {
    const rows = await sql.query<McpServerRow>(
      'SELECT * FROM mcp_servers WHERE project_id = $1 ORDER BY seq',
      [projectId],
    );
    return Object.fromEntries(rows.map(({ name, definition }) => [name, definition]));
  }

  async list(
    sql: Sql,
    { projectId, cursor, limit }: Input<'listMcpServers'>,
  ): Promise<Page<McpServerSummary>> {
    const rows = await sql.query<McpServerRow>(
      'SELECT * FROM mcp_servers WHERE project_id = $1 AND seq > $2 ORDER BY seq LIMIT $3',
      [projectId, cursor ?? 0, limit + 1],
    );
    return toPage(rows, limit, toSummary);
  }
}
