import type { Feature } from '@muster/platform';
import { RunLifecycle } from './run-lifecycle';
import { RunsController } from './runs.controller';
import { RunsRepository } from './runs.repository';
import { RunsService } from './runs.service';

export const runsFeature: Feature = {
  controllers: [RunsController],
  providers: [RunLifecycle, RunsRepository, RunsService],
};
