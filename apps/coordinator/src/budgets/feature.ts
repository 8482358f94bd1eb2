import type { Feature } from '@muster/platform';
import { BudgetTables } from './budget-tables.migration';
import { BudgetsController } from './budgets.controller';
import { BudgetsRepository } from './budgets.repository';
import { BudgetsService } from './budgets.service';
import { SpendRepository } from './spend.repository';
import { SpendService } from './spend.service';

export const budgetsFeature: Feature = {
  controllers: [BudgetsController],
  providers: [BudgetsRepository, BudgetsService, SpendRepository, SpendService],
  migrations: [BudgetTables],
};
