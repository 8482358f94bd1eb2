import { z } from 'zod';
import { originSchema, pageOf, pageQuery, slugSchema, textSchema, uuidSchema } from '../models/common';
import { credentialSchema, lentCredentialSchema, newCredentialSchema } from '../models/credential';
import { GITLAB_VISIBILITIES, namespaceSchema, pullRequestSchema } from '../models/publish';
import { branchNameSchema, repositoryUrlSchema } from '../models/repository';
import { runRequestSchema, runSchema } from '../models/run';
import { leaseSchema } from '../models/runner';
import { declareOperations } from './operation';

const credentialId = uuidSchema;
const projectId = slugSchema;
/** Longer than all the calls to a git host that one operation makes. */
const HOST_TIMEOUT_MS = 40_000;

const gitLabPush = {
  projectId,
  credentialId,
  repoName: z
    .string()
    .regex(/^\w[\w.-]{0,199}$/, 'Use letters, digits, "_", "." and "-", starting with a letter or digit.'),
  namespaceId: z
    .union([z.string().regex(/^\d{0,15}$/), z.int().min(1)], 'Use the id of a namespace, which is a number.')
    .optional()
    .describe("Default: the personal namespace of the token's user."),
  visibility: z.enum(GITLAB_VISIBILITIES).default('private'),
  origin: originSchema
    .optional()
    .describe('The machine and folder that hold the files, unless they are remote.'),
};

const planPublishing = z.strictObject({
  projectId,
  planId: uuidSchema,
  base: branchNameSchema
    .optional()
    .describe("Default: the plan's base if that is a branch there, or else HEAD."),
  remote: repositoryUrlSchema.optional().describe('Where to push. A plan in a local repository needs it.'),
  verify: z.boolean().default(true).describe("False leaves out the plan's checks."),
});

export const credentialOperations = declareOperations({
  createCredential: {
    summary: 'Store a token or an SSH key for a git host. No route gives the secret back.',
    service: 'coordinator',
    method: 'POST',
    path: '/api/credentials',
    role: 'admin',
    creates: true,
    input: newCredentialSchema,
    output: credentialSchema,
  },
  listCredentials: {
    summary: 'List credentials, oldest first, without their secrets.',
    service: 'coordinator',
    method: 'GET',
    path: '/api/credentials',
    role: 'viewer',
    input: z.strictObject(pageQuery),
    output: pageOf(credentialSchema),
  },
  removeCredential: {
    summary: 'Remove a credential. A run that has borrowed it keeps it until it ends.',
    service: 'coordinator',
    method: 'DELETE',
    path: '/api/credentials/:credentialId',
    role: 'admin',
    input: z.strictObject({ credentialId }),
    output: z.object({}),
  },
  rotateCredentials: {
    summary: "Encrypt every credential and webhook secret anew under the first of the stack's keys.",
    service: 'gateway',
    method: 'POST',
    path: '/api/credentials/rotate',
    role: 'admin',
    timeoutMs: 60_000,
    input: z.strictObject({}),
    output: z.object({
      keyId: z.string().describe('Names the key, and reveals nothing of it.'),
      reencrypted: z.number(),
      unreadable: z.array(credentialSchema).describe('Those that none of the keys opens.'),
      webhookSecrets: z.object({ reencrypted: z.number(), unreadable: z.number() }),
    }),
  },
  listNamespaces: {
    summary: "List all the GitLab namespaces that a token's user belongs to.",
    service: 'coordinator',
    method: 'GET',
    path: '/api/credentials/:credentialId/namespaces',
    role: 'operator',
    timeoutMs: HOST_TIMEOUT_MS,
    input: z.strictObject({ credentialId }),
    output: z.object({
      namespaces: z.array(namespaceSchema),
      error: z.string().optional().describe('Why the list is empty.'),
    }),
  },
  pushToGitLab: {
    summary: 'Create a GitLab project, unless it exists, and have a runner push this project to it.',
    service: 'gateway',
    method: 'POST',
    path: '/api/projects/:projectId/git/push-to-gitlab',
    role: 'operator',
    timeoutMs: 75_000,
    input: z.strictObject({
      ...gitLabPush,
      wait: z.number().min(0).max(60).default(60).describe('Seconds to wait for the push.'),
    }),
    output: z.object({
      success: z.boolean(),
      repoUrl: z.string().optional(),
      runId: uuidSchema.optional().describe('The run that pushes. It goes on after `wait`.'),
      error: z.string().optional(),
    }),
  },
  publishPlan: {
    summary:
      "Start a run that merges its base into a finished plan's branch, checks the result and pushes it.",
    service: 'gateway',
    method: 'POST',
    path: '/api/projects/:projectId/plans/:planId/publish',
    role: 'operator',
    creates: true,
    timeoutMs: 25_000,
    input: planPublishing,
    output: z.object({ run: runSchema, checks: z.array(z.string()) }),
  },
  openPullRequest: {
    summary:
      'Open a pull or merge request for what a run has published, with a stored token, unless one is open.',
    service: 'coordinator',
    method: 'POST',
    path: '/api/projects/:projectId/agent-runs/:runId/pull-request',
    role: 'operator',
    timeoutMs: HOST_TIMEOUT_MS,
    input: z.strictObject({
      projectId,
      runId: uuidSchema,
      title: textSchema(240),
      body: z.string().max(60_000).default(''),
      draft: z.boolean().default(false),
    }),
    output: pullRequestSchema,
  },
});

const publishRequestSchema = runRequestSchema.omit({ id: true });

export const internalCredentialOperations = declareOperations({
  resealCredentials: {
    summary: "Encrypt every credential anew under the first of the coordinator's keys.",
    service: 'coordinator',
    timeoutMs: 30_000,
    input: z.object({}),
    output: credentialOperations.rotateCredentials.output.omit({ webhookSecrets: true }),
  },
  describePublishing: {
    summary: 'Give the run that would publish a finished plan.',
    service: 'dispatcher',
    input: planPublishing,
    output: z.object({ request: publishRequestSchema, checks: z.array(z.string()) }),
  },
  startPublishing: {
    summary: 'Queue that run.',
    service: 'coordinator',
    input: publishRequestSchema,
    output: runSchema,
  },
  startGitLabPush: {
    summary: 'Create the GitLab project, and queue the run that pushes to it.',
    service: 'coordinator',
    timeoutMs: HOST_TIMEOUT_MS,
    input: z.object(gitLabPush),
    output: z.union([z.object({ repoUrl: z.string(), runId: uuidSchema }), z.object({ error: z.string() })]),
  },
});

/** Part of the runner protocol. */
export const credentialRunnerDeclarations = {
  borrowCredential: {
    summary:
      "Get the credential for a run's repository, or for the one that it publishes to, if any is stored.",
    service: 'coordinator' as const,
    input: leaseSchema.extend({ repository: z.enum(['workspace', 'target']) }),
    output: z.object({ credential: lentCredentialSchema.nullable() }),
  },
};
