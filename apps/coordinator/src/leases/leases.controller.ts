import {
  type Assignment,
  type Empty,
  internalOperations,
  type RunCaller,
  type RunnerInput,
  runnerProtocol,
} from '@muster/contracts';
import { Handles } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { LeasesService } from './leases.service';

@Controller()
export class LeasesController {
  constructor(private readonly leases: LeasesService) {}

  @Handles(runnerProtocol.startRun)
  start(lease: RunnerInput<'startRun'>): Promise<Assignment> {
    return this.leases.start(lease);
  }

  @Handles(runnerProtocol.finishRun)
  async finish(report: RunnerInput<'finishRun'>): Promise<Empty> {
    await this.leases.finish(report);
    return {};
  }

  @Handles(runnerProtocol.reportWaiting)
  async reportWaiting(report: RunnerInput<'reportWaiting'>): Promise<Empty> {
    await this.leases.reportWaiting(report);
    return {};
  }

  @Handles(runnerProtocol.reportSteps)
  async reportSteps(report: RunnerInput<'reportSteps'>): Promise<Empty> {
    await this.leases.reportSteps(report);
    return {};
  }

  @Handles(internalOperations.findRunByToken)
  findByToken({ token }: { token: string }): Promise<RunCaller | null> {
    return this.leases.findByToken(token);
  }

  @Handles(runnerProtocol.reportClone)
  async reportClone(report: RunnerInput<'reportClone'>): Promise<Empty> {
    await this.leases.reportClone(report);
    return {};
  }

  @Handles(runnerProtocol.recordLanding)
  recordLanding(input: RunnerInput<'recordLanding'>): Promise<{ recorded: boolean }> {
    return this.leases.recordLanding(input);
  }

  @Handles(runnerProtocol.findPassedCheck)
  async findPassedCheck(input: RunnerInput<'findPassedCheck'>): Promise<{ passed: boolean }> {
    return { passed: await this.leases.hasPassed(input) };
  }

  @Handles(runnerProtocol.recordPassedCheck)
  async recordPassedCheck(input: RunnerInput<'recordPassedCheck'>): Promise<Empty> {
    await this.leases.recordPassed(input);
    return {};
  }
}
