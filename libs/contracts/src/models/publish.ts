import { z } from 'zod';
import { uuidSchema } from './common';
import { repositoryUrlSchema } from './repository';

/** Brings work to a git host. */
export const publishWorkSchema = z.object({
  kind: z.literal('publish'),
  title: z.string(),
  /** The repository to push to. */
  url: repositoryUrlSchema,
  /** For `url`. Default: as for any repository. */
  credentialId: uuidSchema.optional(),
  source: z.discriminatedUnion('type', [
    /** The workspace's branch, merged with `base` and checked. Default base: the HEAD of `url`. */
    z.object({ type: z.literal('plan'), base: z.string().optional(), checks: z.array(z.string()) }),
    /** A branch of the workspace's repository, by default its HEAD. With no workspace, the run's folder. */
    z.object({ type: z.literal('project'), ref: z.string().optional() }),
  ]),
});
export type PublishWork = z.infer<typeof publishWorkSchema>;
