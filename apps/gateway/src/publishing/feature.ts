import type { Feature } from '@muster/platform';

export const publishingFeature: Feature = {};
