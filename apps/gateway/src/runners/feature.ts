import type { Feature } from '@muster/platform';
import { JoinController } from './join.controller';

export const runnersFeature: Feature = { controllers: [JoinController] };
