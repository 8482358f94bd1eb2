import {
  type Empty,
  type Input,
  type MusterEvent,
  operations,
  type OutputOf,
  type Page,
  type Runner,
  type RunnerInput,
  runnerProtocol,
} from '@muster/contracts';
import { Handles, OnEvents, type Transaction } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { RunnersService } from './runners.service';

@Controller()
export class RunnersController {
  constructor(private readonly runners: RunnersService) {}

  @Handles(runnerProtocol.heartbeat)
  heartbeat(input: RunnerInput<'heartbeat'>): Promise<OutputOf<typeof runnerProtocol.heartbeat>> {
    return this.runners.heartbeat(input);
  }

  @Handles(runnerProtocol.deregister)
  async deregister(input: RunnerInput<'deregister'>): Promise<Empty> {
    await this.runners.deregister(input);
    return {};
  }

  @Handles(operations.listRunners)
  list(input: Input<'listRunners'>): Promise<Page<Runner>> {
    return this.runners.list(input);
  }

  @OnEvents('workspace.released')
  releaseWorkspaces(tx: Transaction, events: MusterEvent<'workspace.released'>[]): Promise<void> {
    return this.runners.releaseWorkspaces(
      tx,
      events.map(({ data }) => data.key),
    );
  }
}
