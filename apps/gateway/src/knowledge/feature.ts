import type { Feature } from '@muster/platform';

export const knowledgeFeature: Feature = {};
