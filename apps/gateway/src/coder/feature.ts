import type { Feature } from '@muster/platform';
import { CoderSweeper } from './coder-sweeper';

export const coderFeature: Feature = { providers: [CoderSweeper] };
