import type { Feature } from '@muster/platform';
import { Actions } from './actions';

export const schedulesFeature: Feature = { providers: [Actions] };
