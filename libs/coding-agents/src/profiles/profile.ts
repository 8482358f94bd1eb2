import type { AgentDefinition, Authority } from '@muster/contracts';
import type { Environment } from '../machine';

/** The user's own rules for an agent's tools, in that agent's syntax. */
export type Rules = Record<'allow' | 'ask' | 'deny', string[]>;

export interface ProjectFolders {
  /** Of the worktree or project directory. */
  root: string;
  /** The user's own checkout, if the root is a worktree made from it. */
  checkout?: string;
}

/** The parts of an agent's definition that a coding agent is started with. */
export type AgentSettings = Pick<
  AgentDefinition,
  'model' | 'systemPrompt' | 'tools' | 'disallowedTools' | 'maxSteps'
> & {
  /** What it may do without asking. Default: what any agent may. */
  authority?: Authority;
  /** From `readRules`. */
  rules?: Rules;
  /** The MCP server that offers Muster's own tools. */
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
  /** The project's rules, which the agent would miss in a worktree or a home folder. */
  readRules?(folders: ProjectFolders): Promise<Rules>;
  launch(agent: AgentSettings, env: Environment): Launch;
}

/** Which kinds of action the agent must ask about, so that its permissions can be applied. */
export function mustAskAbout({ authority }: AgentSettings): { commands: boolean; edits: boolean } {
  const { canRunCommands, canDeleteFiles, canOverwriteFiles } = authority?.permissions ?? {};
  return {
    commands: !canRunCommands || !canDeleteFiles,
    // A patch can delete too.
    edits: !canOverwriteFiles || !canDeleteFiles || Boolean(authority?.folders),
  };
}
