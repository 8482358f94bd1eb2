import {
  type Approval,
  HUMAN,
  type Input,
  type InternalInput,
  internalOperations,
  operations,
  type Page,
} from '@muster/contracts';
import { Handles, OnEvents, type RequestContext, type Transaction } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { ApprovalsService, type GateEvent } from './approvals.service';

@Controller()
export class ApprovalsController {
  constructor(private readonly approvals: ApprovalsService) {}

  @Handles(operations.listApprovals)
  list(input: Input<'listApprovals'>): Promise<Page<Approval>> {
    return this.approvals.search(input);
  }

  @Handles(operations.searchApprovals)
  search(input: Input<'searchApprovals'>): Promise<Page<Approval>> {
    return this.approvals.search(input);
  }

  @Handles(operations.getApproval)
  get(input: Input<'getApproval'>): Promise<Approval> {
    return this.approvals.get(input);
  }

  @Handles(operations.approve)
  approve(input: Input<'approve'>, { actor = HUMAN }: RequestContext): Promise<Approval> {
    return this.approvals.approve(input, actor);
  }

  @Handles(operations.deny)
  deny(input: Input<'deny'>, { actor = HUMAN }: RequestContext): Promise<Approval> {
    return this.approvals.deny(input, actor);
  }

  @Handles(operations.escalate)
  escalate(input: Input<'escalate'>, { actor = HUMAN }: RequestContext): Promise<Approval> {
    return this.approvals.escalate(input, actor);
  }

  @Handles(internalOperations.decideApproval)
  decide(input: InternalInput<'decideApproval'>): Promise<Approval> {
    return this.approvals.decide(input);
  }

  @OnEvents('approval.wanted', 'approvals.withdrawn')
  followGates(tx: Transaction, events: GateEvent[]): Promise<void> {
    return this.approvals.followGates(tx, events);
  }
}
