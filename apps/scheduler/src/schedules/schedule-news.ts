import type { Transaction } from '@muster/platform';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { handedOver } from '../launches/hand-over';
import type { Departure, Launch, LaunchEnding } from '../launches/launch';
import { Launcher } from '../launches/launcher';
import { Firings } from './firings';
import { SchedulesRepository } from './schedules.repository';

/** What the rest of Muster does to schedules: their runs end, and their agents leave. */
@Injectable()
export class ScheduleNews implements OnModuleInit {
  constructor(
    private readonly repository: SchedulesRepository,
    private readonly firings: Firings,
    private readonly launcher: Launcher,
  ) {}

  onModuleInit(): void {
    this.launcher.onEnded('schedule', (tx, launch, ending) => this.followEnd(tx, launch, ending));
    this.launcher.onAgentRetired((tx, departure) => this.followDeparture(tx, departure));
  }

  private async followEnd(tx: Transaction, launch: Launch, ending: LaunchEnding): Promise<void> {
    const schedule = await this.repository.lock(tx, launch.sourceId);
    if (!schedule) return;
    await this.firings.end(tx, schedule, launch, ending);
    await this.repository.saveProgress(tx, schedule);
  }

  private async followDeparture(
    tx: Transaction,
    { projectId, agentId, heirId, at }: Departure,
  ): Promise<void> {
    for (const schedule of await this.repository.lockOfAgent(tx, projectId, agentId)) {
      // It belongs to a new agent of the same name.
      if (schedule.createdAt > at) continue;
      const inherited = handedOver(schedule.action, { agentId, heirId });
      if (inherited) {
        schedule.action = inherited;
      } else if (schedule.nextRunAt) {
        const message = `Its agent "${agentId}" was ${heirId ? 'retired' : 'removed'}. Give it another agent, and resume it.`;
        await this.firings.pause(tx, schedule, message);
      }
      await this.repository.save(tx, schedule);
    }
  }
}
