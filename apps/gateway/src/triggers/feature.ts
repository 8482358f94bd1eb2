import type { Feature } from '@muster/platform';

export const triggersFeature: Feature = {};
