import { questionOf } from '@muster/contracts';
import { Outbox, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { AgentsRepository } from '../agents/agents.repository';
import { RunLifecycle } from '../runs/run-lifecycle';
import type { StoredRun } from '../runs/run-row';
import { remember } from './memory';
import { TeamRepository } from './team.repository';

/** What the end of a run means for its agent. */
@Injectable()
export class RunAftermath {
  constructor(
    private readonly repository: TeamRepository,
    private readonly agents: AgentsRepository,
    private readonly outbox: Outbox,
    lifecycle: RunLifecycle,
  ) {
    lifecycle.onAgentRunsFinished(async (tx, ended) => {
      for (const run of ended) await this.follow(tx, run);
    });
  }

  private async follow(tx: Transaction, run: StoredRun): Promise<void> {
    const { projectId, agentId, startedAt, status, labels, request } = run;
    const agent = agentId && (await this.repository.markActive(tx, projectId, agentId));
    if (!agent) return;
    const didWork = startedAt !== null && !request.lineage?.decides && !questionOf(request.work);
    if (didWork && status !== 'cancelled')
      await this.agents.setMemory(tx, projectId, agentId, remember(agent.memory, run));
    // The dispatcher says when a task is over. A paused run may be resumed.
    const wasItsJob = didWork && !labels && !request.lineage?.wokenBy && status !== 'paused';
    if (!run.agent?.ephemeral || !(wasItsJob || agent.isLeaving)) return;
    await this.repository.markLeaving(tx, projectId, agentId);
    await this.outbox.add(tx, [{ type: 'agent.idle', projectId, data: { projectId, agentId } }]);
  }
}
