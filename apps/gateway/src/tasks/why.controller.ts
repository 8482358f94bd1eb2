import { Bus, request } from '@muster/bus';
import { type Input, internalOperations, operations, type Output } from '@muster/contracts';
import { Handles } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { explainAgent, explainState } from './explanation';
import { TaskPool } from './task-pool';

const MAX_RUNS = 200;

@Controller()
export class WhyController {
  constructor(
    private readonly bus: Bus,
    private readonly pool: TaskPool,
  ) {}

  @Handles(operations.explainTask)
  async explain({ projectId, taskId }: Input<'explainTask'>): Promise<Output<'explainTask'>> {
    const task = await this.pool.read({ projectId, reference: taskId });
    const [{ tasks: blockers }, { items: runs }, { items: usage }] = await Promise.all([
      request(this.bus, internalOperations.readBlockers, { taskId }),
      request(this.bus, operations.searchRuns, { projectId, taskId, limit: MAX_RUNS }),
      request(this.bus, operations.listUsage, { projectId, taskId, by: 'agent' }),
    ]);
    const run = task.stage ? runs.find(({ id }) => id === task.stageRunId) : undefined;
    return {
      task,
      state: explainState(task, blockers, run),
      agent: explainAgent(task),
      blockers,
      runs: runs.toReversed(),
      usage,
    };
  }
}
