export type { DelegatingTool } from './loop/agent-run';
export { resolveEndpoint } from './mcp/endpoint';
export { isServerToolAllowed, mayNeedServer } from './mcp/names';
export { fingerprintOf, LoginGate } from './model/login-gate';
export { checkpointToRestore, type Conversation, lastMailNumber, PURPOSES } from './rules/conversation';
export { waitInText } from './rules/stated-wait';
export { composeSystemPrompt } from './rules/system-prompt';
export type { ToolPool } from './tools';
export { describeWrite } from './tools/built-in/describe-write';
export { WorkingFolder } from './tools/built-in/working-folder';
export type { ToolOutput } from './tools/tool';

export type Engine = typeof import('./engine');

/** The model providers, their prices and the MCP client are slow to load, and many runners never need them. */
export function loadEngine(): Promise<Engine> {
  return import('./engine');
}
