import { z } from 'zod';
import { slugSchema, uuidSchema } from '../models/common';
import type { PlanFile } from '../models/plan-file';
import type { FinalOutcome } from '../models/run';
import { event } from './declare';

export const scheduleEvents = {
  /** A checked plan, whose id the scheduler has chosen so that it knows the plan's events from the first. */
  'plan.wanted': event(
    z.object({ planId: uuidSchema, projectId: slugSchema, plan: z.custom<PlanFile>(), round: z.number() }),
  ),
  /** Beside `run.finished`, for a run with no task and no parent, so that tasks cost the scheduler nothing. */
  'solo-run.finished': event(z.object({ runId: uuidSchema, outcome: z.custom<FinalOutcome>() }), 'scheduler'),
};
