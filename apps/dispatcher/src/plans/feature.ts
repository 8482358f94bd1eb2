import type { Feature } from '@muster/platform';
import { BudgetPause } from './budget-pause.migration';
import { BudgetPausesController } from './budget-pauses.controller';
import { PlansController } from './plans.controller';
import { PlansRepository } from './plans.repository';
import { PlansService } from './plans.service';
import { UnfinishedPlans } from './unfinished-plans.migration';

export const plansFeature: Feature = {
  controllers: [BudgetPausesController, PlansController],
  providers: [PlansRepository, PlansService],
  migrations: [BudgetPause, UnfinishedPlans],
};
