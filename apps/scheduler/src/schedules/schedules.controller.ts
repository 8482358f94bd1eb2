import {
  type Action,
  type Empty,
  type Firing,
  type Input,
  type InternalInput,
  internalOperations,
  operations,
  type Output,
  type OutputOf,
  type Page,
  type ScheduledTask,
} from '@muster/contracts';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { isoOf, toScheduledTask } from './schedule';
import { SchedulesService } from './schedules.service';
import { Timetable } from './timetable';

@Controller()
export class SchedulesController {
  constructor(private readonly schedules: SchedulesService) {}

  @Handles(internalOperations.addSchedule)
  add(input: InternalInput<'addSchedule'>, request: RequestContext): Promise<ScheduledTask> {
    return this.schedules.add(input, request);
  }

  @Handles(internalOperations.changeSchedule)
  change(input: InternalInput<'changeSchedule'>): Promise<ScheduledTask> {
    return this.schedules.change(input);
  }

  @Handles(internalOperations.applySchedules)
  async apply(
    input: InternalInput<'applySchedules'>,
  ): Promise<OutputOf<typeof internalOperations.applySchedules>> {
    return { items: await this.schedules.apply(input) };
  }

  @Handles(internalOperations.readScheduleAction)
  async readAction(input: InternalInput<'readScheduleAction'>): Promise<Action> {
    return (await this.schedules.get(input)).action;
  }

  @Handles(operations.getSchedule)
  async get(input: Input<'getSchedule'>): Promise<ScheduledTask> {
    return toScheduledTask(await this.schedules.get(input));
  }

  @Handles(operations.listSchedules)
  list(input: Input<'listSchedules'>): Promise<Page<ScheduledTask>> {
    return this.schedules.list(input);
  }

  @Handles(operations.removeSchedule)
  async remove(input: Input<'removeSchedule'>): Promise<Empty> {
    await this.schedules.remove(input);
    return {};
  }

  @Handles(operations.runSchedule)
  runNow(input: Input<'runSchedule'>, request: RequestContext): Promise<Firing> {
    return this.schedules.runNow(input, request);
  }

  @Handles(operations.listFirings)
  listFirings(input: Input<'listFirings'>): Promise<Page<Firing>> {
    return this.schedules.listFirings(input);
  }

  @Handles(operations.previewSchedule)
  preview({ cron, timezone, count }: Input<'previewSchedule'>): Output<'previewSchedule'> {
    const timetable = new Timetable({ cron, timezone });
    let time = Date.now();
    const next = Array.from({ length: count }, () => isoOf((time = timetable.next(time))));
    return { cron, timezone, description: timetable.description, next };
  }
}
