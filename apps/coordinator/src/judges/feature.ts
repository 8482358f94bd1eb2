import type { Feature } from '@muster/platform';
import { JudgesRepository } from './judges.repository';
import { JudgesService } from './judges.service';

export const judgesFeature: Feature = {
  providers: [JudgesRepository, JudgesService],
};
