import type { Feature } from '@muster/platform';
import { RestoredLeases } from './restored-leases';

export const restoreFeature: Feature = { providers: [RestoredLeases] };
