import type { Feature } from '@muster/platform';
import { PublishingController } from './publishing.controller';

export const publishingFeature: Feature = { controllers: [PublishingController] };
