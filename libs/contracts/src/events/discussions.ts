import { z } from 'zod';
import { slugSchema, uuidSchema } from '../models/common';
import { contributionSchema, type DiscussionOrder, discussionSummarySchema } from '../models/discussion';
import type { FinalOutcome } from '../models/run';
import { event } from './declare';

export const discussionEvents = {
  'discussion.wanted': event(z.custom<DiscussionOrder>(), 'dispatcher'),
  /** It may overtake `discussion.wanted`. */
  'discussion.withdrawn': event(z.object({ id: uuidSchema }), 'dispatcher'),
  /** Beside `run.finished`, for a run with a question and no judge. */
  'question.answered': event(
    z.object({ runId: uuidSchema, outcome: z.custom<FinalOutcome>() }),
    'dispatcher',
  ),

  'discussion.updated': event(discussionSummarySchema, 'history', 'dispatcher'),
  'discussion.contributed': event(contributionSchema.extend({ discussionId: uuidSchema }), 'history'),
  /** Once each time that it goes to a person. */
  'discussion.deadlocked': event(discussionSummarySchema, 'history'),
  /** Decided or cancelled. */
  'discussion.ended': event(discussionSummarySchema, 'history', 'coordinator'),

  /** Only the coordinator knows who reports to whom. */
  'discussion.boss_wanted': event(
    z.object({ id: uuidSchema, projectId: slugSchema, agents: z.array(slugSchema) }),
    'coordinator',
  ),
  'discussion.boss_found': event(z.object({ id: uuidSchema, boss: slugSchema.nullable() }), 'dispatcher'),
};
