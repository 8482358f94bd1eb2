import { type Input, type MusterEvent, operations, type Page, type Run } from '@muster/contracts';
import { Handles, OnEvents, type RequestContext, type Transaction } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { RunsService } from './runs.service';

@Controller()
export class RunsController {
  constructor(private readonly runs: RunsService) {}

  @Handles(operations.createRun)
  create(input: Input<'createRun'>, request: RequestContext): Promise<Run> {
    return this.runs.create(input, request);
  }

  @Handles(operations.getRun)
  get(input: Input<'getRun'>): Promise<Run> {
    return this.runs.get(input);
  }

  @Handles(operations.listRuns)
  list(input: Input<'listRuns'>): Promise<Page<Run>> {
    return this.runs.search(input);
  }

  @Handles(operations.searchRuns)
  search(input: Input<'searchRuns'>): Promise<Page<Run>> {
    return this.runs.search(input);
  }

  @Handles(operations.cancelRun)
  cancel(input: Input<'cancelRun'>): Promise<Run> {
    return this.runs.cancel(input);
  }

  @OnEvents('run.wanted', 'runs.withdrawn', 'plan.updated')
  followDispatcher(
    tx: Transaction,
    events: MusterEvent<'run.wanted' | 'runs.withdrawn' | 'plan.updated'>[],
  ): Promise<void> {
    return this.runs.followDispatcher(tx, events);
  }
}
