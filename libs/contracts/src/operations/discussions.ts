import { z } from 'zod';
import { budgetLimitsSchema } from '../models/budget';
import {
  idPrefixSchema,
  originSchema,
  prioritySchema,
  durationSchema,
  pageOf,
  pageQuery,
  slugSchema,
  uuidSchema,
} from '../models/common';
import {
  contributionTextSchema,
  DISCUSSION_STATUSES,
  type DiscussionOrder,
  discussionSchema,
  discussionSummarySchema,
  discussionTermsSchema,
} from '../models/discussion';
import { spawnMetaSchema } from '../models/agent-tools';
import { repositoryUrlSchema } from '../models/repository';
import { leaseSchema } from '../models/runner';
import { declareOperations } from './operation';

const projectId = slugSchema;
const PATH = '/api/projects/:projectId/discussions';
const address = z.strictObject({ projectId, discussionId: uuidSchema });
const action = { service: 'dispatcher', method: 'POST', role: 'operator', output: discussionSchema } as const;

export const discussionOperations = declareOperations({
  createDiscussion: {
    ...action,
    summary: 'Start a discussion among agents of the project.',
    service: 'gateway',
    path: PATH,
    creates: true,
    input: discussionTermsSchema.extend({
      projectId,
      boss: slugSchema
        .optional()
        .describe('Who decides. Default: the nearest agent that is, or stands above, every participant.'),
      repo: repositoryUrlSchema
        .optional()
        .describe("What the turns can read. Default: the project's repository."),
      budget: budgetLimitsSchema.optional().describe('For all its turns together.'),
      timeout: durationSchema.optional().describe("For each turn. Default: its agent's."),
      priority: prioritySchema.optional(),
      origin: originSchema.optional(),
    }),
  },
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
  awaitDiscussion: {
    summary: 'Start the discussion of one tool call, unless it has been, and give it once it has ended.',
    service: 'coordinator',
    input: leaseSchema.extend({
      ...spawnMetaSchema.shape,
      terms: discussionTermsSchema,
      keepsProcess: z.boolean(),
    }),
    output: z.object({ ended: discussionSummarySchema.nullable() }),
  },
  startDiscussion: {
    summary: 'Store and start a discussion that the gateway has checked.',
    service: 'dispatcher',
    input: z.object({ order: z.custom<Omit<DiscussionOrder, 'id'>>() }),
    output: discussionSchema,
  },
});
