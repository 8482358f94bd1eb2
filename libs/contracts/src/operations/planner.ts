import { z } from 'zod';
import { spawnMetaSchema } from '../models/agent-tools';
import { slugSchema, uuidSchema } from '../models/common';
import { type DraftRequest, draftRequestSchema, type PlanDraft, planDraftSchema } from '../models/planner';
import { leaseSchema } from '../models/runner';
import { declareOperations } from './operation';

export const plannerOperations = declareOperations({
  createDraft: {
    summary: 'Have the planner draft a plan for a change. Nothing of the plan runs until it is submitted.',
    service: 'gateway',
    method: 'POST',
    path: '/api/projects/:projectId/drafts',
    role: 'operator',
    creates: true,
    input: draftRequestSchema,
    output: planDraftSchema,
  },
  getDraft: {
    summary: 'Read a draft, which has its plan once it is ready.',
    service: 'coordinator',
    method: 'GET',
    path: '/api/projects/:projectId/drafts/:draftId',
    // The plan holds the environment variables that were given for it.
    role: 'operator',
    input: z.strictObject({ projectId: slugSchema, draftId: uuidSchema }),
    output: planDraftSchema,
  },
});

export const internalPlannerOperations = declareOperations({
  startDraft: {
    summary: "Start the planner's run, once the agents of the request are saved.",
    service: 'coordinator',
    input: z.custom<DraftRequest>(),
    output: z.custom<PlanDraft>(),
  },
  draftForRun: {
    summary:
      'Start the planner as a sub-agent for one tool call, unless it has been, and give its draft once it ends.',
    service: 'coordinator',
    input: leaseSchema.extend({
      ...spawnMetaSchema.shape,
      description: z.string(),
      keepsProcess: z.boolean(),
    }),
    output: z.object({ draft: z.custom<PlanDraft>().nullable() }),
  },
});
