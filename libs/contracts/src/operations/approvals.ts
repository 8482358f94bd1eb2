import { z } from 'zod';
import { APPROVAL_STATUSES, approvalSchema } from '../models/approval';
import {
  idPrefixSchema,
  oneOrMany,
  pageOf,
  pageQuery,
  slugSchema,
  textSchema,
  uuidSchema,
} from '../models/common';
import { grantSchema, newGrantSchema } from '../models/permissions';
import { leaseSchema } from '../models/runner';
import { declareOperations } from './operation';

const projectId = slugSchema;
const address = { projectId, approvalId: uuidSchema };
const reason = textSchema(2000).optional();
const permanent = z.boolean().optional().describe('Let this agent do the very same again without asking.');
const approvalFilter = {
  status: z
    .enum([...APPROVAL_STATUSES, 'open', 'closed', 'all'])
    .default('open')
    .describe('"open" is pending or escalated. "closed" is the rest, and is listed newest first.'),
  approver: slugSchema.optional().describe('An agent\'s id, or "human".'),
  planId: uuidSchema.optional(),
  runId: uuidSchema.optional(),
  ...pageQuery,
};
const answer = { service: 'coordinator', method: 'POST', role: 'operator', output: approvalSchema } as const;

export const approvalOperations = declareOperations({
  listApprovals: {
    summary: "List a project's requests for approval, oldest first.",
    service: 'coordinator',
    method: 'GET',
    path: '/api/projects/:projectId/approvals',
    role: 'viewer',
    input: z.strictObject({ projectId, ...approvalFilter }),
    output: pageOf(approvalSchema),
  },
  searchApprovals: {
    summary: 'List the requests for approval of all projects, oldest first.',
    service: 'coordinator',
    method: 'GET',
    path: '/api/approvals',
    narrowedBy: 'projectId',
    role: 'viewer',
    input: z.strictObject({
      projectId: projectId.optional(),
      idPrefix: idPrefixSchema.optional(),
      ...approvalFilter,
    }),
    output: pageOf(approvalSchema),
  },
  getApproval: {
    summary: 'Read a request for approval.',
    service: 'coordinator',
    method: 'GET',
    path: '/api/projects/:projectId/approvals/:approvalId',
    role: 'viewer',
    input: z.strictObject(address),
    output: approvalSchema,
  },
  approve: {
    ...answer,
    summary: 'Allow what a request shows, once unless told otherwise.',
    path: '/api/projects/:projectId/approvals/:approvalId/approve',
    input: z.strictObject({
      ...address,
      reason,
      permanent,
      prefix: oneOrMany(textSchema(1000), 20)
        .optional()
        .describe('Also allow commands that begin with these words, for every agent of the project.'),
    }),
  },
  deny: {
    ...answer,
    summary: 'Refuse a request. The agent is told the reason and goes on.',
    path: '/api/projects/:projectId/approvals/:approvalId/deny',
    input: z.strictObject({ ...address, reason }),
  },
  escalate: {
    ...answer,
    summary: "Pass a request to its approver's boss, or from the top of the chain to a person.",
    path: '/api/projects/:projectId/approvals/:approvalId/escalate',
    input: z.strictObject({ ...address, reason }),
  },
  createGrant: {
    summary: 'Let an agent, or every agent of the project, do something without asking.',
    service: 'coordinator',
    method: 'POST',
    path: '/api/projects/:projectId/grants',
    role: 'operator',
    creates: true,
    input: newGrantSchema.extend({ projectId, agentId: slugSchema.optional() }),
    output: grantSchema,
  },
  listGrants: {
    summary: "List a project's grants that can still be used, oldest first.",
    service: 'coordinator',
    method: 'GET',
    path: '/api/projects/:projectId/grants',
    role: 'viewer',
    input: z.strictObject({ projectId, ...pageQuery }),
    output: pageOf(grantSchema),
  },
  revokeGrant: {
    summary: 'Take a grant back.',
    service: 'coordinator',
    method: 'DELETE',
    path: '/api/projects/:projectId/grants/:grantId',
    role: 'operator',
    input: z.strictObject({ projectId, grantId: uuidSchema }),
    output: z.object({}),
  },
});

export const decisionSchema = z.object({
  decision: z.enum(['approve', 'deny', 'escalate']),
  reason: reason.describe('Needed for a denial. The agent that asked reads it.'),
  permanent,
});

export const internalApprovalOperations = declareOperations({
  decideApproval: {
    summary: 'Answer the request that this run was started to decide.',
    service: 'coordinator',
    input: leaseSchema.extend(decisionSchema.shape),
    output: approvalSchema,
  },
  grantAsAgent: {
    summary: "Grant something that the run's agent may do itself to an agent below it.",
    service: 'coordinator',
    input: leaseSchema.extend({ agentId: slugSchema, grant: newGrantSchema }),
    output: grantSchema,
  },
});
