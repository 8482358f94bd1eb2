import type { Feature } from '@muster/platform';
import { RunsByEnd } from './runs-by-end.migration';
import { TrendsController } from './trends.controller';
import { TrendsRepository } from './trends.repository';
import { WorkMetrics } from './work-metrics';

export const trendsFeature: Feature = {
  controllers: [TrendsController],
  providers: [TrendsRepository, WorkMetrics],
  migrations: [RunsByEnd],
};
