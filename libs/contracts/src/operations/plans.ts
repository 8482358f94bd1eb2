import { z } from 'zod';
import { LIMITS } from '../limits';
import { idPrefixSchema, pageOf, pageQuery, slugSchema, uuidSchema } from '../models/common';
import { PLAN_STATUSES, planSchema, planSummarySchema } from '../models/plan';
import { planFileSchema } from '../models/plan-file';
import { declareOperations } from './operation';

const projectId = slugSchema;
const planFilter = {
  status: z.enum(PLAN_STATUSES).optional(),
  file: z.string().max(4096).optional().describe('Only plans submitted from this file.'),
  ...pageQuery,
};
const planAction = {
  service: 'dispatcher',
  method: 'POST',
  role: 'operator',
  input: z.strictObject({ projectId, planId: uuidSchema }),
  output: planSchema,
  timeoutMs: 30_000,
} as const;

export const planOperations = declareOperations({
  createPlan: {
    summary: 'Submit a plan and start it. Its agents are saved in the project.',
    service: 'gateway',
    method: 'POST',
    path: '/api/projects/:projectId/plans',
    role: 'operator',
    creates: true,
    bodyField: 'plan',
    timeoutMs: 70_000,
    maxBodyBytes: LIMITS.planBytes,
    input: z.strictObject({ projectId, plan: planFileSchema }),
    output: planSchema,
  },
  listPlans: {
    summary: "List a project's plans, newest first.",
    service: 'dispatcher',
    method: 'GET',
    path: '/api/projects/:projectId/plans',
    role: 'viewer',
    input: z.strictObject({ projectId, ...planFilter }),
    output: pageOf(planSummarySchema),
  },
  searchPlans: {
    summary: 'List the plans of all projects, newest first.',
    service: 'dispatcher',
    method: 'GET',
    path: '/api/plans',
    narrowedBy: 'projectId',
    role: 'viewer',
    input: z.strictObject({
      projectId: projectId.optional(),
      idPrefix: idPrefixSchema.optional(),
      ...planFilter,
    }),
    output: pageOf(planSummarySchema),
  },
  getPlan: {
    ...planAction,
    summary: 'Read a plan with all its tasks.',
    method: 'GET',
    path: '/api/projects/:projectId/plans/:planId',
    role: 'viewer',
  },
  cancelPlan: {
    ...planAction,
    summary: 'Stop everything that a plan is doing and cancel its unfinished tasks.',
    path: '/api/projects/:projectId/plans/:planId/cancel',
  },
  pausePlan: {
    ...planAction,
    summary: 'Let attempts under way finish, and start no new one.',
    path: '/api/projects/:projectId/plans/:planId/pause',
  },
  resumePlan: {
    ...planAction,
    summary: 'Go on with a paused plan.',
    path: '/api/projects/:projectId/plans/:planId/resume',
  },
  retryPlan: {
    ...planAction,
    summary: 'Run the failed and cancelled tasks of a plan again. Completed tasks stay completed.',
    path: '/api/projects/:projectId/plans/:planId/retry',
  },
});
