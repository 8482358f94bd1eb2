import type { Feature } from '@muster/platform';

export const launchesFeature: Feature = {};
