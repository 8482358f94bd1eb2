import type { Feature } from '@muster/platform';
import { CredentialsController } from './credentials.controller';
import { CredentialsTable } from './credentials.migration';
import { CredentialsRepository } from './credentials.repository';
import { CredentialsService } from './credentials.service';
import { KeySource } from './key-source';
import { LendingRepository } from './lending.repository';
import { LendingService } from './lending.service';

export const credentialsFeature: Feature = {
  controllers: [CredentialsController],
  providers: [CredentialsRepository, CredentialsService, KeySource, LendingRepository, LendingService],
  migrations: [CredentialsTable],
};
