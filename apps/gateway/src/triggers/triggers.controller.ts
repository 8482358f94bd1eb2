import { Bus, request } from '@muster/bus';
import {
  type Input,
  internalOperations,
  MusterError,
  operations,
  type Output,
  toFault,
  triggerFaults,
} from '@muster/contracts';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { Actions } from '../schedules/actions';

/** What needs both the coordinator and the scheduler. */
@Controller()
export class TriggersController {
  constructor(
    private readonly actions: Actions,
    private readonly bus: Bus,
  ) {}

  @Handles(operations.createTrigger)
  async createTrigger(
    input: Input<'createTrigger'>,
    { idempotencyKey }: RequestContext,
  ): Promise<Output<'createTrigger'>> {
    const faults = triggerFaults(input);
    if (faults.length > 0) throw MusterError.fromFaults(faults.map(toFault));
    const action = await this.actions.check(input.projectId, input);
    const trigger = await request(this.bus, internalOperations.storeTrigger, input, { idempotencyKey });
    await this.actions.install(input.projectId, action);
    return trigger;
  }

  @Handles(operations.createWebhook)
  async createWebhook(
    input: Input<'createWebhook'>,
    { idempotencyKey }: RequestContext,
  ): Promise<Output<'createWebhook'>> {
    const { projectId } = input;
    if (projectId !== undefined) await request(this.bus, internalOperations.readProject, { projectId });
    return request(this.bus, internalOperations.storeWebhook, input, { idempotencyKey });
  }

  @Handles(operations.rotateCredentials)
  async rotate(): Promise<Output<'rotateCredentials'>> {
    const credentials = await request(this.bus, internalOperations.resealCredentials, {});
    return {
      ...credentials,
      webhookSecrets: await request(this.bus, internalOperations.resealWebhookSecrets, {}),
    };
  }
}
