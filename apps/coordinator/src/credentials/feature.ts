import { type Feature, KeySource } from '@muster/platform';
import { CredentialsController } from './credentials.controller';
import { CredentialsTable } from './credentials.migration';
import { CredentialsRepository } from './credentials.repository';
import { CredentialsService } from './credentials.service';
import { GitLabService } from './gitlab.service';
import { LendingRepository } from './lending.repository';
import { LendingService } from './lending.service';
import { PublishingController } from './publishing.controller';
import { PublishingRepository } from './publishing.repository';
import { PublishingService } from './publishing.service';

export const credentialsFeature: Feature = {
  controllers: [CredentialsController, PublishingController],
  providers: [
    CredentialsRepository,
    CredentialsService,
    GitLabService,
    KeySource,
    LendingRepository,
    LendingService,
    PublishingRepository,
    PublishingService,
  ],
  migrations: [CredentialsTable],
};
