import { Bus, request } from '@muster/bus';
import {
  type Action,
  actionFields,
  type Input,
  internalOperations,
  operations,
  type ScheduledTask,
  scheduleSettingsSchema,
} from '@muster/contracts';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { Actions } from './actions';
import { withChanges } from './with-changes';

/** Saving a schedule spans two services: the coordinator knows the agents, and the scheduler keeps the time. */
@Controller()
export class SchedulesController {
  constructor(
    private readonly bus: Bus,
    private readonly actions: Actions,
  ) {}

  @Handles(operations.createSchedule)
  async create(input: Input<'createSchedule'>, { idempotencyKey }: RequestContext): Promise<ScheduledTask> {
    const { projectId, id } = input;
    const action = await this.actions.check(projectId, input);
    const addition = { projectId, id, settings: scheduleSettingsSchema.parse(input), action };
    const schedule = await request(this.bus, internalOperations.addSchedule, addition, { idempotencyKey });
    await this.actions.install(projectId, action);
    return schedule;
  }

  @Handles(operations.updateSchedule)
  async update(input: Input<'updateSchedule'>): Promise<ScheduledTask> {
    const { projectId, scheduleId } = input;
    const address = { projectId, scheduleId };
    const changesAction = Object.keys(actionFields).some((field) => field in input);
    let action: Action | undefined;
    // On resuming too, since its agent may be gone.
    if (changesAction || input.enabled) {
      const stored = await request(this.bus, internalOperations.readScheduleAction, address);
      action = await this.actions.check(projectId, withChanges(stored, input));
    }
    const schedule = await request(this.bus, internalOperations.changeSchedule, {
      ...address,
      settings: scheduleSettingsSchema.partial().parse(input),
      action: changesAction ? action : undefined,
    });
    await this.actions.install(projectId, { plan: input.plan });
    return schedule;
  }
}
