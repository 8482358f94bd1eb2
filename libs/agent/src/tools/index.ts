export { createToolPool, type ToolPool } from './pool';
export type { Tool, ToolOutput } from './tool';
