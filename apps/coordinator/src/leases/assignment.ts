import { type Assignment, type McpServers, withDefaults } from '@muster/contracts';
import type { StartedRun } from './leases.repository';

/** A run as its runner gets it, without what served only to schedule it. */
export function toAssignment(run: StartedRun, token: string, mcpServers: McpServers): Assignment {
  const { id, priority, demands, continues, follows, keepsSlot, lineage, timeoutSeconds, ...job } =
    run.request;
  const session = {
    id: run.sessionId,
    runNumber: run.runNumber,
    executorSessionId: lineage?.executorSessionId,
    isSubAgent: lineage?.isSubAgent ?? false,
    token,
    mcpServers,
    authority: { permissions: withDefaults(run.agent?.permissions, { isSupervisor: true }), folders: null },
    briefing: '',
  };
  return {
    ...job,
    runId: id,
    fence: run.fence,
    // A timeout of zero would read as none.
    timeoutSeconds: run.secondsLeft === null ? timeoutSeconds : Math.max(1, Math.ceil(run.secondsLeft)),
    agent: run.agent ?? undefined,
    landing: run.landing ?? undefined,
    session: job.work.kind === 'prompt' ? session : undefined,
  };
}
