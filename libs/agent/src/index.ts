export type { AgentTool, DelegatingTool } from './loop/agent-run';
export { runAgent } from './loop/run-agent';
export { type Model, openModel } from './model/model';
export { type Conversation, lastCheckpoint } from './rules/conversation';
export { composeSystemPrompt } from './rules/system-prompt';
export { createToolPool, type ToolPool } from './tools';
export type { Tool, ToolOutput } from './tools/tool';
