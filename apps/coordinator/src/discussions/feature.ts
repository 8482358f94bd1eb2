import type { Feature } from '@muster/platform';
import { DecisionsRepository } from './decisions.repository';
import { DecisionsService } from './decisions.service';
import { DiscussionCalls } from './discussion-calls';
import { DiscussionCallsRepository } from './discussion-calls.repository';
import { DiscussionTables } from './discussion-tables.migration';
import { DiscussionsController } from './discussions.controller';

export const discussionsFeature: Feature = {
  controllers: [DiscussionsController],
  providers: [DecisionsRepository, DecisionsService, DiscussionCalls, DiscussionCallsRepository],
  migrations: [DiscussionTables],
};
