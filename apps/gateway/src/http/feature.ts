import type { Feature } from '@muster/platform';
import { ApiRoutes } from './api-routes';
import { ProblemFilter } from './problems';

export const httpFeature: Feature = { providers: [ApiRoutes, ProblemFilter] };
