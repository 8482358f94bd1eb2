import { SETTINGS, type Transaction } from '@muster/platform';
import { Inject, Injectable } from '@nestjs/common';
import { ApprovalDesk } from './approval-desk';
import { ApprovalsRepository } from './approvals.repository';
import type { ApprovalSettings } from './settings';

const BATCH_SIZE = 200;

/** Passes on the requests that a boss has not answered. Call it inside `Matcher.matchAfter`. */
@Injectable()
export class ApprovalEscalator {
  constructor(
    private readonly repository: ApprovalsRepository,
    private readonly desk: ApprovalDesk,
    @Inject(SETTINGS) private readonly settings: ApprovalSettings,
  ) {}

  async escalateOverdue(tx: Transaction): Promise<void> {
    const seconds = this.settings.MUSTER_ESCALATION_SECONDS;
    for (const approval of await this.repository.listOverdue(tx, seconds, BATCH_SIZE))
      await this.desk.escalate(tx, approval, { reason: `It gave no answer in ${seconds} s.` });
  }

  /** Passes on what an agent that leaves the team was to decide, and gives the runs in which it waits to act. */
  async followDeparture(tx: Transaction, projectId: string, agentId: string): Promise<string[]> {
    const open = await this.repository.listOpen(tx, projectId);
    for (const approval of open)
      if (approval.approverAgentId === agentId)
        await this.desk.escalate(tx, approval, { reason: 'It has left the team.' });
    // The dispatcher stops the runs of tasks, and passes those on.
    return open.flatMap(
      ({ requestingAgentId, runId, taskKey }) => (requestingAgentId === agentId && !taskKey && runId) || [],
    );
  }
}
