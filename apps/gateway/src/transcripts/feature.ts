import type { Feature } from '@muster/platform';
import { TranscriptsController } from './transcripts.controller';

export const transcriptsFeature: Feature = { controllers: [TranscriptsController] };
