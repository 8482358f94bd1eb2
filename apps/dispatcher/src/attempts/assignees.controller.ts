import type { MusterEvent } from '@muster/contracts';
import { OnEvents, Outbox, type Transaction } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { TasksRepository } from '../tasks/tasks.repository';
import { AttemptsService } from './attempts.service';
import { RetirementsRepository } from './retirements.repository';

/** Follows the agents that leave, or may. */
@Controller()
export class AssigneesController {
  constructor(
    private readonly retirements: RetirementsRepository,
    private readonly tasks: TasksRepository,
    private readonly attempts: AttemptsService,
    private readonly outbox: Outbox,
  ) {}

  @OnEvents('agent.retired')
  async passTasksOn(tx: Transaction, events: MusterEvent<'agent.retired'>[]): Promise<void> {
    for (const retirement of events) {
      const { projectId, agentId } = retirement.data;
      const heirId = await this.retirements.record(tx, retirement);
      const left = await this.tasks.findAssignedTo(tx, projectId, agentId);
      await this.attempts.deliver(
        tx,
        left.map((address) => ({ ...address, event: { type: 'assignee-retired', agentId, heirId } })),
      );
    }
  }

  @OnEvents('agent.idle')
  async releaseIfDone(tx: Transaction, events: MusterEvent<'agent.idle'>[]): Promise<void> {
    for (const { data } of events) {
      if (await this.tasks.hasWorkLeft(tx, data.projectId, data.agentId)) continue;
      await this.outbox.add(tx, [{ type: 'agent.released', projectId: data.projectId, data }]);
    }
  }
}
