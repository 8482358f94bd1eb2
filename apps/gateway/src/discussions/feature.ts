import type { Feature } from '@muster/platform';
import { DiscussionTools } from './discussion-tools';
import { DiscussionsController } from './discussions.controller';

export const discussionsFeature: Feature = {
  controllers: [DiscussionsController],
  providers: [DiscussionTools],
};
