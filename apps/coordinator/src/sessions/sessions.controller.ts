import {
  type Empty,
  type Input,
  internalOperations,
  operations,
  type ParsedInputOf,
  type Run,
  type RunnerInput,
  runnerProtocol,
  type SpawnResult,
} from '@muster/contracts';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { SessionsService } from './sessions.service';
import { type SpawnCall, SubAgentsService } from './sub-agents.service';

@Controller()
export class SessionsController {
  constructor(
    private readonly sessions: SessionsService,
    private readonly subAgents: SubAgentsService,
  ) {}

  @Handles(operations.resumeRun)
  resume(input: Input<'resumeRun'>, request: RequestContext): Promise<Run> {
    return this.sessions.resume(input, request);
  }

  @Handles(internalOperations.spawnSubAgents)
  async spawn(call: SpawnCall): Promise<{ results: SpawnResult[] | null }> {
    return { results: await this.subAgents.spawn(call) };
  }

  @Handles(internalOperations.stopWaiting)
  async stopWaiting(call: ParsedInputOf<typeof internalOperations.stopWaiting>): Promise<Empty> {
    await this.subAgents.stopWaiting(call);
    return {};
  }

  @Handles(runnerProtocol.stopAsking)
  stopAsking(call: RunnerInput<'stopAsking'>): Promise<Empty> {
    return this.stopWaiting(call);
  }
}
