import { Bus, request } from '@muster/bus';
import { type DraftRequest, internalOperations, operations, type PlanDraft } from '@muster/contracts';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';

@Controller()
export class DraftsController {
  constructor(private readonly bus: Bus) {}

  @Handles(operations.createDraft)
  async create(input: DraftRequest, { idempotencyKey }: RequestContext): Promise<PlanDraft> {
    const { projectId, settings: { agents } = {} } = input;
    // Agents first: the planner chooses among them, and may be one of them.
    if (agents)
      await request(this.bus, internalOperations.saveTeam, { projectId, agents }, { idempotencyKey });
    return request(this.bus, internalOperations.startDraft, input, { idempotencyKey });
  }
}
