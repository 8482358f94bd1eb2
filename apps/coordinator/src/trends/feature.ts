import type { Feature } from '@muster/platform';
import { FinishedRuns } from './finished-runs.migration';
import { TrendsController } from './trends.controller';
import { TrendsRepository } from './trends.repository';

export const trendsFeature: Feature = {
  controllers: [TrendsController],
  providers: [TrendsRepository],
  migrations: [FinishedRuns],
};
