import type { Feature } from '@muster/platform';

export const tasksFeature: Feature = {};
