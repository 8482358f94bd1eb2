import { z } from 'zod';
import { uuidSchema } from './common';
import { objectIdSchema, repositoryUrlSchema } from './repository';

/** Brings work to a git host. */
export const publishWorkSchema = z.object({
  kind: z.literal('publish'),
  title: z.string(),
  /** The repository to push to. */
  url: repositoryUrlSchema,
  /** For `url`. Default: as for any repository. */
  credentialId: uuidSchema.optional(),
  source: z.discriminatedUnion('type', [
    /** The workspace's branch, merged with its base and checked. */
    z.object({
      type: z.literal('plan'),
      /** A branch of `url`. Default: `startedFrom` if `url` has such a branch, or else its HEAD. */
      base: z.string().optional(),
      startedFrom: z.string().optional(),
      /** Where the plan's branch stood before its tasks. */
      baseCommit: objectIdSchema.optional(),
      checks: z.array(z.string()),
    }),
    /** A branch of the workspace's repository, by default its HEAD. With no workspace, the run's folder. */
    z.object({ type: z.literal('project'), ref: z.string().optional() }),
  ]),
});
export type PublishWork = z.infer<typeof publishWorkSchema>;

export const GITLAB_VISIBILITIES = ['private', 'internal', 'public'] as const;

/** In GitLab's own spelling. */
export const namespaceSchema = z.object({
  id: z.number(),
  name: z.string(),
  path: z.string(),
  full_path: z.string(),
  kind: z.string().describe('"user" or "group".'),
});
export type Namespace = z.infer<typeof namespaceSchema>;

/** A pull request on GitHub, or a merge request on GitLab. */
export const pullRequestSchema = z.object({
  url: z.string(),
  number: z.number(),
  draft: z.boolean(),
  created: z.boolean().describe('False if it was open already.'),
});
export type PullRequest = z.infer<typeof pullRequestSchema>;
