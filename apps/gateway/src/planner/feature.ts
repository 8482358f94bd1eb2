import type { Feature } from '@muster/platform';
import { DraftsController } from './drafts.controller';
import { PlannerTools } from './planner-tools';

export const plannerFeature: Feature = { controllers: [DraftsController], providers: [PlannerTools] };
