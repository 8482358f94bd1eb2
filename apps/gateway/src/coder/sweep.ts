import { type Coder, CoderError, sessionOfName } from '@muster/coder';
import type { Agent, Run } from '@muster/contracts';

/** Time for a runner to clean up by itself. */
const GRACE_MS = 60_000;

export interface SessionLookup {
  latestRun(sessionId: string): Promise<Run | undefined>;
  agentOf(run: Run): Promise<Agent | undefined>;
}

/**
 * Removes the Coder tasks of runs that ended while no runner held them, or while Coder was down.
 * A task whose run or agent this stack does not know is left alone. Gives how many it removed.
 */
export async function sweep(coder: Coder, stack: SessionLookup, now: number): Promise<number> {
  let removed = 0;
  let firstFailure: CoderError | undefined;
  for (const task of await coder.list()) {
    const sessionId = sessionOfName(task.name);
    const run = sessionId ? await stack.latestRun(sessionId) : undefined;
    if (!run?.finishedAt || now - Date.parse(run.finishedAt) < GRACE_MS) continue;
    const agent = await stack.agentOf(run);
    if (!agent || agent.coder?.keep) continue;
    try {
      await coder.delete(task);
      removed++;
    } catch (error) {
      if (!(error instanceof CoderError)) throw error;
      // Another replica may have been faster. One task that cannot go must not keep the rest.
      if (error.code !== 'AGENT_NOT_FOUND') firstFailure ??= error;
    }
  }
  if (firstFailure) throw firstFailure;
  return removed;
}
