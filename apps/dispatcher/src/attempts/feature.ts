import type { Feature } from '@muster/platform';
import { AssigneesController } from './assignees.controller';
import { AttemptsController } from './attempts.controller';
import { AttemptsService } from './attempts.service';
import { Retirements } from './retirements.migration';
import { RetirementsRepository } from './retirements.repository';

export const attemptsFeature: Feature = {
  controllers: [AssigneesController, AttemptsController],
  providers: [AttemptsService, RetirementsRepository],
  migrations: [Retirements],
};
