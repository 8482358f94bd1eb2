import type { AgentDefinition } from '@muster/contracts';
import type { Environment } from '../machine';

/** The parts of an agent's definition that a coding agent is started with. */
export type AgentSettings = Pick<
  AgentDefinition,
  'model' | 'systemPrompt' | 'permissions' | 'tools' | 'disallowedTools' | 'maxSteps'
> & {
  /** The MCP server that offers `spawn_agents`. */
  coordination?: { name: string; url: string; headers: Record<string, string> };
};

/** A call of `spawn_agents` lasts as long as its sub-agents, which may take a week. */
export const MCP_TOOL_TIMEOUT_MS = 8 * 24 * 60 * 60_000;

export interface Launch {
  args: string[];
  env: Record<string, string>;
  /** The `_meta` of `session/new`. */
  sessionMeta?: Record<string, unknown>;
  /** The session mode in which the agent asks before it acts, whatever mode its user prefers. */
  mode?: string;
  /** Goes before the prompt, for an agent that has no way to add to its system prompt. */
  preamble?: string;
  /** The agent is held to `tools`, `disallowedTools` and `maxSteps`. */
  appliesLimits?: boolean;
}

/** All that Muster knows of one coding agent. */
export interface Profile {
  title: string;
  /** The command that its users type. */
  program: string;
  /** The npm package that speaks ACP for it, at a version that runs on Node 20. */
  adapter: { package: string; version: string; command: string };
  loginHint: string;
  /** Which of the runner's variables it is given. A trailing `*` stands for any ending. */
  variables(env: Environment): string[];
  /** JSON files that may hold its keys and tokens. */
  credentialFiles(env: Environment): (string | undefined)[];
  /** How it is logged in, in words that hold no secret. */
  findLogin(env: Environment, platform: NodeJS.Platform): Promise<string | null>;
  launch(agent: AgentSettings, env: Environment): Launch;
}

/** Which kinds of action the agent must ask about, so that its permissions can be applied. */
export function mustAskAbout({ permissions }: AgentSettings): { commands: boolean; edits: boolean } {
  const keepsFiles = permissions?.canDeleteFiles === false;
  return {
    commands: keepsFiles || permissions?.canRunCommands === false,
    edits: keepsFiles || permissions?.canOverwriteFiles === false,
  };
}
