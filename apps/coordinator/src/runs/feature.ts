import type { Feature } from '@muster/platform';
import { QueueDepth } from './queue-depth.migration';
import { QueueDepthRepository } from './queue-depth.repository';
import { RunLifecycle } from './run-lifecycle';
import { RunsController } from './runs.controller';
import { RunsRepository } from './runs.repository';
import { RunsService } from './runs.service';

export const runsFeature: Feature = {
  controllers: [RunsController],
  migrations: [QueueDepth],
  providers: [QueueDepthRepository, RunLifecycle, RunsRepository, RunsService],
};
