import type { Connection } from '@muster/client';
import type { RunContext } from '@muster/client/runner';
import {
  type Agent,
  type HttpAgent,
  type McpServerDefinition,
  type McpServers,
  RUN_TOKEN_HEADER,
} from '@muster/contracts';
import { setTimeout as sleep } from 'node:timers/promises';

const RETRY_MS = 1000;
const ORCHESTRATOR_URL = '${AGENT_ORCHESTRATOR_MCP_URL}';

interface Placeholders {
  sessionId: string;
  mcpUrl: string;
  token: string;
}

/** A server at the orchestrator's URL becomes Muster's own tools, with the run's token. */
function filledIn(
  server: McpServerDefinition,
  { sessionId, mcpUrl, token }: Placeholders,
): McpServerDefinition {
  const fill = (_key: string, value: unknown): unknown =>
    typeof value === 'string'
      ? value.replaceAll('${AGENT_SESSION_ID}', () => sessionId).replaceAll(ORCHESTRATOR_URL, () => mcpUrl)
      : value;
  const filled = JSON.parse(JSON.stringify(server), fill) as McpServerDefinition;
  if (filled.type === 'stdio' || filled.url !== mcpUrl) return filled;
  return { ...filled, headers: { ...filled.headers, Authorization: `Bearer ${token}` } };
}

/** An assignment holds an agent's definition, and not what only a blueprint has. Waits out an outage. */
export async function fetchBlueprint(
  { url, token }: Connection,
  { id, projectId }: Agent,
  runToken: string,
  signal: AbortSignal,
): Promise<HttpAgent> {
  const address = `${url.replace(/\/+$/, '')}/agents/${id}?project_id=${projectId}`;
  const headers = { authorization: `Bearer ${token}`, [RUN_TOKEN_HEADER]: runToken };
  for (;;) {
    const response = await fetch(address, { headers, signal }).catch(() => undefined);
    if (response?.ok) return (await response.json()) as HttpAgent;
    const detail = await response?.text();
    if (response && response.status < 500 && response.status !== 429)
      throw new Error(`The agent "${id}" could not be read: ${detail}`);
    await sleep(RETRY_MS, undefined, { signal });
  }
}

/** The blueprint as a program gets it: with its placeholders filled in, and what the run is told of its team. */
export function blueprintForRun(
  blueprint: HttpAgent,
  { assignment, mcpUrl }: RunContext,
  sessionId: string,
): HttpAgent {
  const { agent, session } = assignment;
  const placeholders = { sessionId, mcpUrl, token: session?.token ?? '' };
  const servers: McpServers | undefined =
    blueprint.mcp_servers &&
    Object.fromEntries(
      Object.entries(blueprint.mcp_servers).map(([name, server]) => [name, filledIn(server, placeholders)]),
    );
  const systemPrompt = [agent?.systemPrompt, session?.briefing].filter(Boolean).join('\n\n');
  return { ...blueprint, system_prompt: systemPrompt || undefined, mcp_servers: servers };
}
