import type { Feature } from '@muster/platform';

export const holdsFeature: Feature = {};
