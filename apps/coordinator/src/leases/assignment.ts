import type { Assignment, McpServers } from '@muster/contracts';
import type { StartedRun } from './leases.repository';

/** A run as its runner gets it. Field by field, so that nothing else of the request leaks out. */
export function toAssignment(run: StartedRun, token: string, mcpServers: McpServers): Assignment {
  const { projectId, work, env, timeoutSeconds, labels, origin, directory, workspace, lineage } = run.request;
  const session = {
    id: run.sessionId,
    runNumber: run.runNumber,
    executorSessionId: lineage?.executorSessionId,
    isSubAgent: lineage?.isSubAgent ?? false,
    token,
    mcpServers,
  };
  return {
    ...{ runId: run.id, fence: run.fence, projectId, work, env, labels, origin, directory, workspace },
    // A timeout of zero would read as none.
    timeoutSeconds: run.secondsLeft === null ? timeoutSeconds : Math.max(1, Math.ceil(run.secondsLeft)),
    agent: run.agent ?? undefined,
    landing: run.landing ?? undefined,
    session: work.kind === 'prompt' ? session : undefined,
  };
}
