import type { MusterClient } from '@muster/client';
import { type Agent, allItems, hasErrorCode, headOf, LIMITS, type McpServerSummary } from '@muster/contracts';
import { withStack } from '../support/connect';
import { oneLine, print, printJson, printTable, say } from '../support/output';
import { chosenProject, type ProjectFlags } from './chosen-project';

export interface AgentsFlags extends ProjectFlags {
  all?: boolean;
  json?: boolean;
}

async function readDefinitions(
  client: MusterClient,
  projectId: string,
  { all, project }: AgentsFlags,
): Promise<{ agents: Agent[]; mcpServers: McpServerSummary[] }> {
  const query = { projectId, limit: LIMITS.pageSize };
  try {
    return {
      agents: await allItems((cursor) =>
        client.listAgents({ ...query, cursor, visibility: all ? 'all' : undefined }),
      ),
      mcpServers: await allItems((cursor) => client.listMcpServers({ ...query, cursor })),
    };
  } catch (error) {
    // A project that the user did not name comes into being with its first use.
    if (project !== undefined || !hasErrorCode(error, 'not_found')) throw error;
    return { agents: [], mcpServers: [] };
  }
}

function rowOf(agent: Agent): string[] {
  const { id, stopped, executor, profile, provider, model, visibility, description = '' } = agent;
  const runsOn = [profile ?? provider, model].filter(Boolean).join(' ');
  return [
    stopped ? `${id} (stopped)` : id,
    executor,
    oneLine(runsOn),
    visibility,
    headOf(oneLine(description), 60),
  ];
}

export async function listAgents(flags: AgentsFlags): Promise<void> {
  const { projectId } = await chosenProject(flags);
  const { agents, mcpServers } = await withStack((client) => readDefinitions(client, projectId, flags));
  if (flags.json) return printJson({ projectId, agents, mcpServers });
  if (agents.length === 0)
    say(`The project ${projectId} has no agents to list. Add some with "muster apply FILE".`);
  else printTable(['AGENT', 'EXECUTOR', 'RUNS ON', 'VISIBILITY', 'DESCRIPTION'], agents.map(rowOf));
  if (mcpServers.length === 0) return;
  if (agents.length > 0) print('');
  printTable(
    ['MCP SERVER', 'TYPE', 'TARGET'],
    mcpServers.map(({ name, type, target }) => [oneLine(name), type, oneLine(target)]),
  );
}
