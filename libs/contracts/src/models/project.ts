import { z } from 'zod';
import { LIMITS } from '../limits';
import { slugSchema, textSchema, timestampSchema } from './common';
import { CLONE_STATUSES, refNameSchema, repositoryUrlSchema } from './repository';

export const DEFAULT_MAX_CONCURRENT_WORKERS = 3;

const gitSettingsSchema = z.strictObject({
  url: repositoryUrlSchema.describe('A remote URL, or an absolute path that the runners can reach.'),
  defaultRef: refNameSchema.optional().describe("Where plans start. Default: the repository's HEAD."),
});

export const projectSettings = {
  name: textSchema(LIMITS.title),
  description: z.string().max(10_000).optional(),
  maxConcurrentWorkers: z
    .int()
    .min(1)
    .max(100_000)
    .nullable()
    .optional()
    .describe('How many agent runs may go at once. Default 3; null leaves it to the slots.'),
  gitConfig: gitSettingsSchema.nullable().optional(),
};

export const projectSchema = z.object({
  id: slugSchema,
  name: z.string(),
  description: z.string(),
  maxConcurrentWorkers: z.number().nullable(),
  gitConfig: z
    .object({
      url: z.string(),
      defaultRef: z.string().optional(),
      cloneStatus: z.enum(CLONE_STATUSES),
      cloneError: z.string().optional(),
      lastSyncedAt: timestampSchema.optional(),
    })
    .nullable(),
  createdAt: timestampSchema,
  updatedAt: timestampSchema,
});
export type Project = z.infer<typeof projectSchema>;
