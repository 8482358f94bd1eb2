import {
  type Budget,
  type Empty,
  type Input,
  operations,
  type Page,
  type RunnerInput,
  runnerProtocol,
  type SpendVerdict,
  type UsageGroup,
} from '@muster/contracts';
import { Database, Handles } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { BudgetsService } from './budgets.service';
import { SpendRepository } from './spend.repository';
import { SpendService } from './spend.service';

@Controller()
export class BudgetsController {
  constructor(
    private readonly database: Database,
    private readonly budgets: BudgetsService,
    private readonly spend: SpendService,
    private readonly spendRows: SpendRepository,
  ) {}

  @Handles(operations.setBudget)
  set(input: Input<'setBudget'>): Promise<Budget> {
    return this.budgets.set(input);
  }

  @Handles(operations.listBudgets)
  list(input: Input<'listBudgets'>): Promise<Page<Budget>> {
    return this.budgets.list(input);
  }

  @Handles(operations.listUsage)
  async listUsage(input: Input<'listUsage'>): Promise<Page<UsageGroup>> {
    return { items: await this.spendRows.listUsage(this.database, input), nextCursor: null };
  }

  @Handles(runnerProtocol.reserveSpend)
  reserve(input: RunnerInput<'reserveSpend'>): Promise<SpendVerdict> {
    return this.spend.reserve(input);
  }

  @Handles(runnerProtocol.recordSpend)
  async record(input: RunnerInput<'recordSpend'>): Promise<Empty> {
    await this.spend.record(input);
    return {};
  }
}
