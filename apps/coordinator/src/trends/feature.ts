import type { Feature } from '@muster/platform';
import { RunsByEnd } from './runs-by-end.migration';
import { TrendsController } from './trends.controller';
import { TrendsRepository } from './trends.repository';

export const trendsFeature: Feature = {
  controllers: [TrendsController],
  providers: [TrendsRepository],
  migrations: [RunsByEnd],
};
