import type { Feature } from '@muster/platform';
import { DiscussionTables } from './discussion-tables.migration';
import { DiscussionsController } from './discussions.controller';
import { DiscussionsRepository } from './discussions.repository';
import { DiscussionsService } from './discussions.service';

export const discussionsFeature: Feature = {
  controllers: [DiscussionsController],
  providers: [DiscussionsRepository, DiscussionsService],
  migrations: [DiscussionTables],
};
