import type { Feature } from '@muster/platform';

export const a2aFeature: Feature = {};
