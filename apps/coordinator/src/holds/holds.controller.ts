import {
  type Empty,
  type Hold,
  type Input,
  type LoginVerdict,
  operations,
  type Page,
  type RefusalVerdict,
  type RunnerInput,
  runnerProtocol,
} from '@muster/contracts';
import { Handles } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { HoldsService } from './holds.service';
import { LoginsService } from './logins.service';

@Controller()
export class HoldsController {
  constructor(
    private readonly holds: HoldsService,
    private readonly logins: LoginsService,
  ) {}

  @Handles(operations.listHolds)
  list(input: Input<'listHolds'>): Promise<Page<Hold>> {
    return this.holds.list(input);
  }

  @Handles(operations.releaseHold)
  release(input: Input<'releaseHold'>): Promise<Hold> {
    return this.holds.release(input);
  }

  @Handles(runnerProtocol.checkLogin)
  check(input: RunnerInput<'checkLogin'>): Promise<LoginVerdict> {
    return this.logins.check(input);
  }

  @Handles(runnerProtocol.confirmLogin)
  async confirm(input: RunnerInput<'confirmLogin'>): Promise<Empty> {
    await this.logins.confirm(input);
    return {};
  }

  @Handles(runnerProtocol.reportRefusal)
  reportRefusal(input: RunnerInput<'reportRefusal'>): Promise<RefusalVerdict> {
    return this.logins.reportRefusal(input);
  }
}
