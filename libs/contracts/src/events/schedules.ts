import { z } from 'zod';
import { slugSchema, timestampSchema, uuidSchema } from '../models/common';
import type { PlanFile } from '../models/plan-file';
import type { FinalOutcome } from '../models/run';
import { skipReasonSchema } from '../models/scheduled-task';
import { event } from './declare';

const schedule = z.object({ scheduleId: slugSchema, name: z.string() });
const firing = schedule.extend({ scheduledAt: timestampSchema });

export const scheduleEvents = {
  'schedule.fired': event(firing.extend({ isManual: z.boolean() }), 'history'),
  'schedule.finished': event(
    firing.extend({ status: z.enum(['success', 'failed', 'cancelled']), error: z.string().nullable() }),
    'history',
  ),
  /** Once for skips in a row that have one reason. */
  'schedule.skipped': event(
    firing.extend({ count: z.number(), reason: skipReasonSchema, message: z.string() }),
    'history',
  ),
  /** By Muster: it kept failing, or its agent is gone. */
  'schedule.paused': event(schedule.extend({ message: z.string() }), 'history'),

  /** A checked plan, whose id the scheduler has chosen so that it knows the plan's events from the first. */
  'plan.wanted': event(
    z.object({ planId: uuidSchema, projectId: slugSchema, plan: z.custom<PlanFile>(), round: z.number() }),
    'dispatcher',
  ),
  /** Beside `run.finished`, for a run with no task and no parent, so that tasks cost the scheduler nothing. */
  'solo-run.finished': event(z.object({ runId: uuidSchema, outcome: z.custom<FinalOutcome>() }), 'scheduler'),
};
