import ms from 'ms';
import { z } from 'zod';
import { slugSchema, timestampSchema } from './common';

export const ROLES = ['admin', 'operator', 'viewer', 'runner'] as const;
export type Role = (typeof ROLES)[number];

const INCLUDED_ROLES: Record<Role, readonly Role[]> = {
  admin: ROLES,
  operator: ['operator', 'viewer'],
  viewer: ['viewer'],
  runner: ['runner'],
};

export function roleIncludes(held: Role, needed: Role): boolean {
  return INCLUDED_ROLES[held].includes(needed);
}

export const ACCESS_LIMITS = { liveTokens: 1000, projectsPerToken: 100 } as const;

/** Who makes a request. */
export const callerSchema = z.object({
  name: z.string().describe("The token's name."),
  role: z.enum(ROLES),
  projects: z.array(slugSchema).nullable().describe('The only projects that it reaches. Null: all.'),
  expiresAt: timestampSchema.nullable(),
});
export type Caller = z.infer<typeof callerSchema>;

export function reaches({ projects }: Pick<Caller, 'projects'>, projectId: unknown): boolean {
  return projects === null || projects.some((id) => id === projectId);
}

export const tokenSchema = callerSchema.extend({
  status: z.enum(['active', 'expired', 'revoked']),
  createdBy: z.string().nullable(),
  createdAt: timestampSchema,
  lastUsedAt: timestampSchema.nullable().describe('To the minute.'),
  revokedAt: timestampSchema.nullable(),
});
export type Token = z.infer<typeof tokenSchema>;

const LIFETIME_RULE = 'Use a duration from 1s to 10y, such as 12h or 30d, or "never".';

/** Gives seconds, or null for a token that never expires. */
export const lifetimeSchema = z.string(LIFETIME_RULE).transform((value, context) => {
  const text = value.trim().toLowerCase();
  if (text === 'never') return null;
  const milliseconds = /^[\d.]{1,12} ?[a-z]{1,12}$/.test(text) ? ms(text as ms.StringValue) : NaN;
  if (milliseconds >= 1000 && milliseconds <= ms('10y')) return milliseconds / 1000;
  context.addIssue({ code: 'custom', message: LIFETIME_RULE });
  return z.NEVER;
});

/** One change, or one attempt at a change. It holds no value from the request's body or query. */
export const auditEntrySchema = z.object({
  at: timestampSchema,
  actor: z.string().nullable().describe('A token\'s name, or "run:ID" for an agent. Null: no valid token.'),
  action: z.string().describe('The name of the operation or tool.'),
  projectId: z.string().nullable(),
  target: z.string().nullable().describe("The request's path, or for a tool the agent that called it."),
  fields: z.array(z.string()).describe('The names of the fields that were sent.'),
  createdId: z.string().nullable(),
  outcome: z.string().describe('"ok", an error code, or "unknown" if it is under way or was interrupted.'),
  address: z.string().nullable(),
});
export type AuditEntry = z.infer<typeof auditEntrySchema>;

/** A runner whose login the gateway has checked. */
export interface VerifiedRunner {
  runnerId: string;
  /** The name of its token. */
  actor: string;
  projects: string[] | null;
}

/** The ids of other kinds of runner are derived, and of other versions, so none can be claimed ahead of its owner. */
export const runnerLoginSchema = z.object({
  user: z.uuidv4("Must be the runner's id, a version 4 UUID.").lowercase(),
  password: z.string().regex(/^[\w-]{32,200}$/, 'Use 32 to 200 letters, digits, "_" or "-".'),
});
export type RunnerLogin = z.infer<typeof runnerLoginSchema>;
