import type { Feature } from '@muster/platform';
import { ChecksRepository } from './checks.repository';
import { PublishingController } from './publishing.controller';

export const publishingFeature: Feature = {
  controllers: [PublishingController],
  providers: [ChecksRepository],
};
