import type { Feature } from '@muster/platform';

export const capacityFeature: Feature = {};
