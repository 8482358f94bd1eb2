import { z } from 'zod';
import { idPrefixSchema, pageOf, pageQuery, slugSchema, uuidSchema } from '../models/common';
import {
  contributionTextSchema,
  DISCUSSION_STATUSES,
  type DiscussionOrder,
  discussionSchema,
  discussionSummarySchema,
} from '../models/discussion';
import { declareOperations } from './operation';

const projectId = slugSchema;
const PATH = '/api/projects/:projectId/discussions';
const address = z.strictObject({ projectId, discussionId: uuidSchema });
const action = { service: 'dispatcher', method: 'POST', role: 'operator', output: discussionSchema } as const;

export const discussionOperations = declareOperations({
  searchDiscussions: {
    summary: 'List the discussions of all projects, newest first.',
    service: 'dispatcher',
    method: 'GET',
    path: '/api/discussions',
    narrowedBy: 'projectId',
    role: 'viewer',
    input: z.strictObject({
      projectId: projectId.optional(),
      status: z.enum(DISCUSSION_STATUSES).optional(),
      taskId: uuidSchema.optional(),
      idPrefix: idPrefixSchema.optional(),
      ...pageQuery,
    }),
    output: pageOf(discussionSummarySchema),
  },
  getDiscussion: {
    ...action,
    summary: 'Read a discussion with all its contributions.',
    method: 'GET',
    path: `${PATH}/:discussionId`,
    role: 'viewer',
    input: address,
  },
  contributeToDiscussion: {
    ...action,
    summary: 'Add an argument or a proposal, which every later turn is shown.',
    path: `${PATH}/:discussionId/contributions`,
    creates: true,
    input: address.extend({
      kind: z.enum(['argument', 'proposal']).default('argument'),
      text: contributionTextSchema,
      anotherRound: z.boolean().optional().describe('Sends a deadlocked discussion back for one more round.'),
    }),
  },
  decideDiscussion: {
    ...action,
    summary: 'Decide an open or deadlocked discussion: pick a proposal, or write the decision.',
    path: `${PATH}/:discussionId/decide`,
    input: address.extend({ proposal: z.int().min(1).optional(), text: contributionTextSchema.optional() }),
  },
  cancelDiscussion: {
    ...action,
    summary: 'End a discussion without a decision, and stop its turns.',
    path: `${PATH}/:discussionId/cancel`,
    input: address,
  },
});

export const internalDiscussionOperations = declareOperations({
  startDiscussion: {
    summary: 'Store and start a discussion that the gateway has checked.',
    service: 'dispatcher',
    input: z.object({ order: z.custom<Omit<DiscussionOrder, 'id'>>() }),
    output: discussionSchema,
  },
});
