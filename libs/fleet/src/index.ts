export { type CoderEvents, CoderFleet, withCoder } from './coder/coder-fleet';
export { agentNotFound, asMusterError } from './errors';
export { readFleet } from './read-fleet';
export { assignmentOfRun, assignmentOfTask } from './models/assignments';
export { readCursor, writeCursor } from './models/event-cursor';
export { pageOfFleet } from './models/fleet';
export { logOfRuns, pageOfLog } from './models/logs';
export { type AgentFacts, musterAgent, performanceOf } from './models/muster-agent';

/** The MCP SDK takes long to load, and most processes never serve these tools. */
export function loadFleetServer(): Promise<typeof import('./mcp/server')> {
  return import('./mcp/server');
}

export function loadCheckedServer(): Promise<typeof import('./mcp/checked-server')> {
  return import('./mcp/checked-server');
}
