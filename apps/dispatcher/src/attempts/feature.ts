import type { Feature } from '@muster/platform';
import { AttemptsController } from './attempts.controller';
import { AttemptsService } from './attempts.service';

export const attemptsFeature: Feature = { controllers: [AttemptsController], providers: [AttemptsService] };
