import type { Feature } from '@muster/platform';

export const discussionsFeature: Feature = {};
