import { Bus, request } from '@muster/bus';
import {
  type Input,
  internalOperations,
  MusterError,
  operations,
  type Output,
  toFault,
  type Trigger,
  type TriggerDefinition,
  triggerFaults,
} from '@muster/contracts';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { Actions } from '../schedules/actions';
import { withChanges } from '../schedules/with-changes';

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
    await this.check(input.projectId, input);
    const trigger = await request(this.bus, internalOperations.storeTrigger, input, { idempotencyKey });
    await this.actions.install(input.projectId, input);
    return trigger;
  }

  @Handles(operations.updateTrigger)
  async updateTrigger({ projectId, name, enabled, ...changes }: Input<'updateTrigger'>): Promise<Trigger> {
    const address = { projectId, name };
    const hasChanges = Object.keys(changes).length > 0;
    let definition: TriggerDefinition | undefined;
    // On resuming too, since its agent may be gone.
    if (hasChanges || enabled) {
      definition = withChanges(
        await request(this.bus, internalOperations.readTriggerDefinition, address),
        changes,
      );
      await this.check(projectId, definition);
    }
    const trigger = await request(this.bus, internalOperations.changeTrigger, {
      ...address,
      enabled,
      definition: hasChanges ? definition : undefined,
    });
    await this.actions.install(projectId, { plan: changes.plan });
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

  private async check(projectId: string, definition: TriggerDefinition): Promise<void> {
    const faults = triggerFaults(definition);
    if (faults.length > 0) throw MusterError.fromFaults(faults.map(toFault));
    await this.actions.check(projectId, definition);
  }
}
