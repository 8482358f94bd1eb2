import type { Feature } from '@muster/platform';
import { DraftReader } from './draft-reader';
import { DraftsController } from './drafts.controller';
import { DraftsService } from './drafts.service';

export const plannerFeature: Feature = {
  controllers: [DraftsController],
  providers: [DraftReader, DraftsService],
};
