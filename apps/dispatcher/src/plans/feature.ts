import type { Feature } from '@muster/platform';
import { PlansController } from './plans.controller';
import { PlansRepository } from './plans.repository';
import { PlansService } from './plans.service';

export const plansFeature: Feature = {
  controllers: [PlansController],
  providers: [PlansRepository, PlansService],
};
