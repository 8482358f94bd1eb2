import type { Feature } from '@muster/platform';
import { PlanSubmission } from './plan-submission';
import { PlansController } from './plans.controller';

export const plansFeature: Feature = { controllers: [PlansController], providers: [PlanSubmission] };
