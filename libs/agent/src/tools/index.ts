export { resolveEndpoint } from '../mcp/endpoint';
export { isServerToolAllowed, mayNeedServer } from '../mcp/names';
export type { RunShell } from './built-in';
export type { SpawnServer } from '../mcp/process-transport';
export { createToolPool, type ToolPool } from './pool';
export type { Tool, ToolOutput, ToolSet } from './tool';
export { resolveEndpoint } from '../mcp/endpoint';
export { isServerToolAllowed, mayNeedServer } from '../mcp/names';
