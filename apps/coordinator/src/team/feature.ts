import type { Feature } from '@muster/platform';
import { TeamColumns } from './team-columns.migration';

export const teamFeature: Feature = {
  migrations: [TeamColumns],
};
