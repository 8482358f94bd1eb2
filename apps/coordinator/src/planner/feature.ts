import type { Feature } from '@muster/platform';

export const plannerFeature: Feature = {};
