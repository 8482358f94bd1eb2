import { z } from 'zod';
import {
  ACCESS_LIMITS,
  auditEntrySchema,
  callerSchema,
  lifetimeSchema,
  ROLES,
  runnerLoginSchema,
  tokenSchema,
} from '../models/access';
import { oneOrMany, pageOf, pageQuery, slugSchema, textSchema, uuidSchema } from '../models/common';
import { leaseSchema } from '../models/runner';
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
  createSignInLink: {
    summary: 'Make a link that signs one browser in to the dashboard as this token, within five minutes.',
    service: 'gateway',
    method: 'POST',
    path: '/api/sign-in-links',
    role: 'viewer',
    narrowedBy: 'nothing',
    input: z.strictObject({}),
    output: z.object({ path: z.string().describe("To put after the gateway's URL.") }),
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
  joinRunners: {
    summary: 'Get a NATS login for a new runner, or register the one that a runner has kept.',
    service: 'gateway',
    method: 'POST',
    path: '/api/runners/join',
    role: 'runner',
    narrowedBy: 'nothing',
    input: z.strictObject({ login: runnerLoginSchema.optional() }),
    output: runnerLoginSchema.extend({
      natsUrl: z.string().describe("A WebSocket's path under the gateway's URL. It takes the token too."),
      inboxPrefix: z.string(),
    }),
  },
  listRunnerRepositories: {
    summary: 'List the repositories that a runner with this token may have to reach, by project.',
    service: 'gateway',
    method: 'GET',
    path: '/api/runners/repositories',
    role: 'runner',
    narrowedBy: 'projectId',
    input: z.strictObject({ projectId: slugSchema.optional(), ...pageQuery }),
    output: pageOf(
      z.object({
        projectId: slugSchema,
        url: z.string().nullable().describe('Null if the project has no repository, or is archived.'),
        hasCredential: z.boolean(),
      }),
    ),
  },
});

export const internalAccessOperations = declareOperations({
  claimRunnerId: {
    summary: "Tie a runner's id to its password for good, or check that it is.",
    service: 'coordinator',
    input: runnerLoginSchema.extend({
      /** Whether it may take an id that was in use before runners had passwords. */
      mayAdopt: z.boolean(),
    }),
    output: z.object({}),
  },
  findLeaseHolder: {
    summary: 'Say to which runner a lease was given, even if it has ended.',
    service: 'coordinator',
    input: leaseSchema,
    output: z
      .object({ runnerId: uuidSchema, projectId: slugSchema, sessionId: uuidSchema, runNumber: z.number() })
      .nullable(),
  },
});
