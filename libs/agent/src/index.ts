export type { AgentTool, DelegatingTool } from './loop/agent-run';
export { resolveEndpoint } from './mcp/endpoint';
export { isServerToolAllowed, mayNeedServer } from './mcp/names';
export { checkpointToRestore, type Conversation } from './rules/conversation';
export { composeSystemPrompt } from './rules/system-prompt';
export type { ToolPool } from './tools';
export type { Tool, ToolOutput } from './tools/tool';

export type Engine = typeof import('./engine');

/** The model providers, their prices and the MCP client are slow to load, and many runners never need them. */
export function loadEngine(): Promise<Engine> {
  return import('./engine');
}
