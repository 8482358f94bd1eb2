import { type AgentDefinition, COORDINATION_TOOLS, isToolAllowed, type McpServers } from '@muster/contracts';
import pLimit from 'p-limit';
import { ConnectionPool, DEFAULT_TIMING, type Timing } from '../mcp/connection-pool';
import type { SpawnServer } from '../mcp/process-transport';
import { openServerTools } from '../mcp/server-tools';
import { builtInTools, type RunShell, type SetTimer } from './built-in';
import type { ToolSet } from './tool';

/** How many tools a provider takes in one request. */
const MAX_TOOLS: Record<string, number> = { openai: 128, google: 512 };

interface ToolPoolOptions {
  /** The runner's whole environment, from which `${VAR}` is filled in. */
  env: NodeJS.ProcessEnv;
  log?: { warn(fields: object, message: string): void };
  timing?: Partial<Timing>;
}

interface ToolRequest {
  projectId: string;
  agent: Pick<AgentDefinition, 'tools' | 'disallowedTools' | 'provider'>;
  mcpServers: McpServers;
  /** Of the worktree or project directory. File tools reach nothing outside it. */
  root: string;
  /** Where the agent works. */
  directory: string;
  runShell: RunShell;
  /** For the timeouts of commands. */
  setTimer: SetTimer;
  spawnServer: SpawnServer;
  /** Ends the wait for servers. */
  signal: AbortSignal;
}

/** One for each runner. It keeps connections to MCP servers from one run to the next. */
export interface ToolPool {
  /** `secrets` are the values filled in for variables, which the caller masks in what it stores. */
  open(request: ToolRequest): Promise<ToolSet & { secrets: string[] }>;
  /** Resolves once every server that it started is gone. */
  close(): Promise<void>;
}

export function createToolPool({ env, log, timing }: ToolPoolOptions): ToolPool {
  const connections = new ConnectionPool({ ...DEFAULT_TIMING, ...timing });
  const fileQueue = pLimit(1);

  return {
    async open(request) {
      const { agent, projectId } = request;
      const builtIn = await builtInTools({ ...request, env, fileQueue });
      const reserved = [...builtIn.map(({ name }) => name), ...COORDINATION_TOOLS];
      const external = await openServerTools({ ...request, env, connections, reserved });
      const tools = [...builtIn.filter(({ name }) => isToolAllowed(agent, [name])), ...external.tools];

      const warnings = [...external.warnings];
      const room = (MAX_TOOLS[agent.provider ?? ''] ?? Infinity) - COORDINATION_TOOLS.length;
      if (tools.length > room) {
        warnings.push(
          `The provider ${agent.provider} has room for ${room} tools, so the last ${tools.length - room} were left out. Choose fewer with the agent's "tools".`,
        );
      }
      for (const warning of warnings) log?.warn({ projectId }, warning);
      return { ...external, tools: tools.slice(0, room), warnings };
    },
    close: () => connections.close(),
  };
}
