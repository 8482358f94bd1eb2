import type { Feature } from '@muster/platform';
import { ApiRoutes } from './api-routes';
import { FrontDoor } from './front-door';
import { ProblemFilter } from './problems';

export const httpFeature: Feature = { providers: [ApiRoutes, FrontDoor, ProblemFilter] };
