import type { Feature } from '@muster/platform';
import { Actions } from './actions';
import { AgentSchedules } from './agent-schedules';
import { ManifestsController } from './manifests.controller';
import { SchedulesController } from './schedules.controller';

export const schedulesFeature: Feature = {
  controllers: [ManifestsController, SchedulesController],
  providers: [Actions, AgentSchedules],
};
