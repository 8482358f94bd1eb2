import type { Feature } from '@muster/platform';
import { Actions } from './actions';
import { AgentSchedules } from './agent-schedules';
import { SchedulesController } from './schedules.controller';

export const schedulesFeature: Feature = {
  controllers: [SchedulesController],
  providers: [Actions, AgentSchedules],
};
