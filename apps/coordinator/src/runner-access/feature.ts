import type { Feature } from '@muster/platform';

export const runnerAccessFeature: Feature = {};
