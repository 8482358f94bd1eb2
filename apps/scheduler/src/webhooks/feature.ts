import type { Feature } from '@muster/platform';

export const webhooksFeature: Feature = {};
