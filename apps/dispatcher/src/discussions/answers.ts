import { contributionTextSchema } from '@muster/contracts';
import { z } from 'zod';

export const openingSchema = z.object({
  proposal: contributionTextSchema.describe('What should be done. It must make sense by itself.'),
  argument: contributionTextSchema.describe('Why.'),
});

export const replySchema = z.object({
  argument: contributionTextSchema.describe('Your answer to what has been said.'),
  proposal: contributionTextSchema.nullish().describe('A new or amended proposal, in full. Otherwise null.'),
});

/** For a discussion with this many proposals. */
export function ballotSchema(proposals: number): z.ZodType<{ vote: number | null; reason: string }> {
  return z.object({
    vote: z.int().min(1).max(proposals).nullable().describe('The number of a proposal, or null for none.'),
    reason: contributionTextSchema,
  });
}
