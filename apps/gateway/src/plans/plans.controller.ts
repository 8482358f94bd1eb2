import { operations, type Plan } from '@muster/contracts';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { PlanSubmission } from './plan-submission';

// The plan comes in unchecked, so that faults in its fields and in its graph can be listed together.
const createPlan = {
  ...operations.createPlan,
  input: operations.createPlan.input.extend({ plan: z.unknown() }),
};

@Controller()
export class PlansController {
  constructor(private readonly submission: PlanSubmission) {}

  @Handles(createPlan)
  create({ projectId, plan }: z.output<typeof createPlan.input>, request: RequestContext): Promise<Plan> {
    return this.submission.submit(projectId, plan, request.idempotencyKey);
  }
}
