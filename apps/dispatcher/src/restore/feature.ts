import type { Feature } from '@muster/platform';
import { FoundMerges } from './found-merges';
import { FoundMergesTable } from './found-merges.migration';

export const restoreFeature: Feature = { providers: [FoundMerges], migrations: [FoundMergesTable] };
