import type { Feature } from '@muster/platform';

export const credentialsFeature: Feature = {};
