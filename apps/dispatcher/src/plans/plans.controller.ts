import {
  type Input,
  internalOperations,
  type MusterEvent,
  operations,
  type Page,
  type ParsedInputOf,
  type Plan,
  type PlanSummary,
} from '@muster/contracts';
import { Handles, OnEvents, type RequestContext, type Transaction } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { PlansService } from './plans.service';

@Controller()
export class PlansController {
  constructor(private readonly plans: PlansService) {}

  @Handles(internalOperations.startPlan)
  start(input: ParsedInputOf<typeof internalOperations.startPlan>, request: RequestContext): Promise<Plan> {
    return this.plans.start(input, request);
  }

  @OnEvents('plan.wanted')
  async startWanted(tx: Transaction, events: MusterEvent<'plan.wanted'>[]): Promise<void> {
    for (const { data } of events) await this.plans.begin(tx, data);
  }

  @Handles(operations.getPlan)
  get(input: Input<'getPlan'>): Promise<Plan> {
    return this.plans.get(input);
  }

  @Handles(operations.listPlans)
  list(input: Input<'listPlans'>): Promise<Page<PlanSummary>> {
    return this.plans.search(input);
  }

  @Handles(operations.searchPlans)
  search(input: Input<'searchPlans'>): Promise<Page<PlanSummary>> {
    return this.plans.search(input);
  }

  @Handles(operations.cancelPlan)
  cancel(input: Input<'cancelPlan'>): Promise<Plan> {
    return this.plans.cancel(input);
  }

  @Handles(operations.pausePlan)
  pause(input: Input<'pausePlan'>): Promise<Plan> {
    return this.plans.setPaused(input, true);
  }

  @Handles(operations.resumePlan)
  resume(input: Input<'resumePlan'>): Promise<Plan> {
    return this.plans.setPaused(input, false);
  }

  @Handles(operations.retryPlan)
  retry(input: Input<'retryPlan'>): Promise<Plan> {
    return this.plans.retry(input);
  }
}
