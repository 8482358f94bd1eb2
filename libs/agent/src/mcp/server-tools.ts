import { headOf, type McpServerDefinition, type McpServers, type ToolFilter } from '@muster/contracts';
import type { Tool, ToolSet } from '../tools/tool';
import { warnOfUnmatched } from '../tools/unmatched';
import type { ConnectionPool } from './connection-pool';
import { toToolOutput } from './content';
import { resolveEndpoint } from './endpoint';
import { isServerToolAllowed, mayNeedServer, nameTools } from './names';
import type { SpawnServer } from './process-transport';

const REASON_LENGTH = 1500;

interface ServerToolsRequest {
  projectId: string;
  agent: ToolFilter;
  mcpServers: McpServers;
  directory: string;
  env: NodeJS.ProcessEnv;
  connections: ConnectionPool;
  spawnServer: SpawnServer;
  /** Names that no server's tool may take. */
  reserved: readonly string[];
  signal: AbortSignal;
}

interface OpenServer {
  server: string;
  /** Under the server's own names. Missing if it did not answer. */
  tools?: (Tool & { server: string })[];
  warnings: string[];
  secrets: string[];
  release: () => Promise<void>;
}

function reasonOf(error: unknown, secrets: string[]): string {
  const { message, cause, code } = error as Error & { code?: unknown; cause?: { code?: unknown } };
  // All that `fetch` says is "fetch failed", and an HTTP error leaves out its status.
  const detail = typeof code === 'number' && code >= 400 ? `HTTP ${code}` : cause?.code;
  const reason = typeof detail === 'string' ? `${message} (${detail})` : message;
  const masked = secrets.reduce((text, secret) => text.replaceAll(secret, '***'), reason);
  return headOf(masked.replace(/:\/\/[^\s/@]*@/g, '://***@'), REASON_LENGTH);
}

async function openServer(
  server: string,
  definition: McpServerDefinition,
  request: ServerToolsRequest,
): Promise<OpenServer> {
  const { endpoint, secrets, unset } = resolveEndpoint(definition, request.env, request.directory);
  const subject = `The MCP server "${server}"`;
  const warnings = unset.map((name) => `${subject} refers to \${${name}}, which is not set on this runner.`);
  const { connection, release } = request.connections.acquire(
    { projectId: request.projectId, name: server, endpoint },
    request.spawnServer,
  );
  const timeoutMs = definition.timeout && definition.timeout * 1000;

  const callerOf =
    (name: string): Tool['call'] =>
    async (input, signal) => {
      if (typeof (input ?? {}) !== 'object' || Array.isArray(input)) {
        return { text: 'Invalid arguments: give a JSON object.', isError: true };
      }
      try {
        return toToolOutput(
          await connection.callTool({ name, arguments: { ...(input as object) } }, timeoutMs, signal),
        );
      } catch (error) {
        return { text: `${subject} did not complete the call. ${reasonOf(error, secrets)}`, isError: true };
      }
    };

  const listed = await connection.listTools(request.signal).catch((error: unknown) => {
    warnings.push(`${subject} is not available, so its tools are missing. ${reasonOf(error, secrets)}`);
    return undefined;
  });
  return {
    server,
    tools: listed?.map((tool) => ({ ...tool, server, call: callerOf(tool.name) })),
    warnings,
    secrets,
    release,
  };
}

/** The tools of a project's MCP servers that an agent may use. A server that fails costs only a warning. */
export async function openServerTools(request: ServerToolsRequest): Promise<ToolSet & { secrets: string[] }> {
  const { agent, reserved } = request;
  const servers = await Promise.all(
    Object.entries(request.mcpServers)
      .filter(([name]) => mayNeedServer(agent, name, reserved))
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([name, definition]) => openServer(name, definition, request)),
  );
  const allowed = servers
    .flatMap(({ tools = [] }) => tools)
    .filter((tool) => isServerToolAllowed(agent, tool, reserved));
  const listings = Object.keys(request.mcpServers).map(
    (server) => servers.find((open) => open.server === server) ?? { server },
  );
  return {
    tools: nameTools(allowed, reserved).map(([name, { server: _server, ...tool }]) => ({ ...tool, name })),
    warnings: [
      ...servers.flatMap(({ warnings }) => warnings),
      ...warnOfUnmatched(agent.tools ?? [], reserved, listings),
    ],
    secrets: [...new Set(servers.flatMap(({ secrets }) => secrets))],
    async close() {
      await Promise.all(servers.splice(0).map(({ release }) => release()));
    },
  };
}
