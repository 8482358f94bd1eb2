import type { Feature } from '@muster/platform';

export const schedulesFeature: Feature = {};
