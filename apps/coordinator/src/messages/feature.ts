import type { Feature } from '@muster/platform';

export const messagesFeature: Feature = {};
