import { z } from 'zod';
import {
  BUDGET_PERIODS,
  BUDGET_SCOPES,
  budgetLimitsSchema,
  budgetSchema,
  USAGE_GROUPS,
  usageGroupSchema,
} from '../models/budget';
import { instantSchema, pageOf, pageQuery, slugSchema, uuidSchema } from '../models/common';
import { declareOperations } from './operation';

const reading = { service: 'coordinator', method: 'GET', role: 'viewer', narrowedBy: 'projectId' } as const;
const { usd, tokens, time } = budgetLimitsSchema.shape;

export const budgetOperations = declareOperations({
  setBudget: {
    summary: 'Change the given limits of a budget. Null takes one away. Runs that wait for it try again.',
    service: 'coordinator',
    method: 'PATCH',
    path: '/api/projects/:projectId/budgets/:scope/:id',
    role: 'operator',
    input: z.strictObject({
      projectId: slugSchema,
      scope: z.enum(BUDGET_SCOPES),
      id: slugSchema,
      usd: usd.nullable(),
      tokens: tokens.nullable(),
      time: time.nullable(),
      period: z.enum(BUDGET_PERIODS).nullish().describe('For an agent or a project. Null for all time.'),
    }),
    output: budgetSchema,
  },
  listBudgets: {
    ...reading,
    summary: 'List budgets, newest first, with what has been spent of each.',
    path: '/api/budgets',
    input: z.strictObject({ projectId: slugSchema.optional(), ...pageQuery }),
    output: pageOf(budgetSchema),
  },
  listTrends: {
    ...reading,
    summary: 'Add up cost and finished runs by hour or day, for each project that has any.',
    path: '/api/trends',
    input: z.strictObject({
      projectId: slugSchema.optional(),
      since: instantSchema.describe('The start of the first period.'),
      period: z.enum(['hour', 'day']),
      periods: z.coerce.number<number>().int().min(1).max(100),
    }),
    output: pageOf(
      z.object({
        projectId: slugSchema,
        period: z.number().describe('From 0.'),
        knownCostUsd: z.number(),
        hasUnknownCost: z.boolean(),
        tokens: z.number(),
        completedRuns: z.number().describe('Of commands and prompts.'),
        failedRuns: z.number(),
      }),
    ),
  },
  listUsage: {
    ...reading,
    summary: 'Add up what agents have used. It gives the 1,000 dearest groups.',
    path: '/api/usage',
    input: z.strictObject({
      projectId: slugSchema.optional(),
      planId: uuidSchema.optional(),
      taskId: uuidSchema.optional(),
      by: z.enum(USAGE_GROUPS).default('agent'),
      since: instantSchema.optional(),
    }),
    output: pageOf(usageGroupSchema),
  },
});
