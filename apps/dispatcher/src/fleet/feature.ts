import type { Feature } from '@muster/platform';

export const fleetFeature: Feature = {};
