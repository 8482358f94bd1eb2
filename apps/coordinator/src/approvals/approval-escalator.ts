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
      await this.desk.escalate(tx, approval, `It gave no answer in ${seconds} s.`);
  }

  /** The agent is leaving the team. */
  async escalateFrom(tx: Transaction, projectId: string, agentId: string): Promise<void> {
    for (const approval of await this.repository.listOpen(tx, projectId))
      if (approval.approverAgentId === agentId)
        await this.desk.escalate(tx, approval, 'It has left the team.');
  }
}
