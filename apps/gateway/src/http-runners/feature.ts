import type { Feature } from '@muster/platform';

export const httpRunnersFeature: Feature = {};
