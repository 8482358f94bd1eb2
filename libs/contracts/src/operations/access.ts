import { z } from 'zod';
import {
  ACCESS_LIMITS,
  auditEntrySchema,
  callerSchema,
  lifetimeSchema,
  ROLES,
  tokenSchema,
} from '../models/access';
import { oneOrMany, pageOf, pageQuery, slugSchema, textSchema } from '../models/common';
import { declareOperations } from './operation';

const administration = { service: 'gateway', role: 'admin' } as const;

export const accessOperations = declareOperations({
  getCaller: {
    summary: 'Say whose token this is, and what it reaches.',
    service: 'gateway',
    method: 'GET',
    path: '/api/me',
    role: 'any',
    narrowedBy: 'nothing',
    input: z.strictObject({}),
    output: callerSchema,
  },
  createToken: {
    ...administration,
    summary: 'Make a token. Its secret is in this answer alone, so a repeated request is refused.',
    method: 'POST',
    path: '/api/tokens',
    creates: true,
    input: z.strictObject({
      name: slugSchema.describe('Never used twice, so that the audit log stays unambiguous.'),
      role: z.enum(ROLES),
      projects: oneOrMany(slugSchema, ACCESS_LIMITS.projectsPerToken)
        .refine((projects) => projects.length > 0, 'Name a project, or leave this out for all projects.')
        .optional(),
      expiresIn: lifetimeSchema.prefault('90d'),
    }),
    output: tokenSchema.extend({ token: z.string() }),
  },
  listTokens: {
    ...administration,
    summary: 'List tokens, oldest first, without their secrets.',
    method: 'GET',
    path: '/api/tokens',
    input: z.strictObject(pageQuery),
    output: pageOf(tokenSchema),
  },
  revokeToken: {
    ...administration,
    summary: 'Revoke a token, and end the feeds, long polls and runner connections that were opened with it.',
    method: 'DELETE',
    path: '/api/tokens/:name',
    input: z.strictObject({ name: slugSchema }),
    output: tokenSchema,
  },
  listAuditEntries: {
    ...administration,
    summary: 'List changes and refused attempts at them, newest first.',
    method: 'GET',
    path: '/api/audit',
    narrowedBy: 'projectId',
    input: z.strictObject({
      projectId: slugSchema.optional(),
      actor: textSchema(100).optional(),
      action: textSchema(100).optional(),
      ...pageQuery,
    }),
    output: pageOf(auditEntrySchema),
  },
});

export const internalAccessOperations = declareOperations({});
