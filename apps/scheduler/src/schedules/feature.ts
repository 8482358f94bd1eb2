import type { Feature } from '@muster/platform';
import { Firings } from './firings';
import { FiringsRepository } from './firings.repository';
import { ScheduleNews } from './schedule-news';
import { ScheduleTables } from './schedule-tables.migration';
import { SchedulesController } from './schedules.controller';
import { SchedulesRepository } from './schedules.repository';
import { SchedulesService } from './schedules.service';
import { Timekeeper } from './timekeeper';

export const schedulesFeature: Feature = {
  controllers: [SchedulesController],
  providers: [Firings, FiringsRepository, ScheduleNews, SchedulesRepository, SchedulesService, Timekeeper],
  migrations: [ScheduleTables],
};
